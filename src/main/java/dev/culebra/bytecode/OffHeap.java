package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call that reads or writes a segment, a buffer, or bytes through a view handle. What holds for the whole call is
 * assumed: that the memory is alive, open to this thread, writable, aligned, and in which byte order. The bounds are
 * checked as the kernel runs. Whatever fails, Java makes the same call to get its exception.
 */
final class OffHeap {
    private final Walk w;
    private final Builder b;
    private final Instruction call;
    private final Object[] arguments;

    private Class<?> type = byte.class;
    private boolean isBigEndian;
    /** Null for a read. */
    private @Nullable Value written;

    OffHeap(Walk w, Instruction call, Object[] arguments) {
        this.w = w;
        this.b = w.b;
        this.call = call;
        this.arguments = arguments;
    }

    /** As {@link Calls#VOID} says. */
    @Nullable
    Object callOn(Bound receiver) {
        if (receiver.sample instanceof MemorySegment) return onSegment(receiver);
        if (receiver.sample instanceof Buffer) return onBuffer(receiver);
        boolean isView = receiver.type.getName().startsWith("java.lang.invoke.VarHandleByteArrayAs");
        return isView ? onView(receiver) : null;
    }

    private void require(Value condition) {
        w.exits.replayUnless(condition, call, arguments);
    }

    private int bytes() {
        return Primitives.elementOf(type).bytes;
    }

    private Path query(Bound receiver, Class<?> owner, String name, Class<?> result) {
        Path path = w.paths.pathOf(receiver);
        Path known = w.paths.known(name, path);
        return known != null ? known : w.paths.step(name, name, Library.method(owner, name, result), path);
    }

    /** Leaves unless the segment allows this access at all. */
    private long traitsOf(Path segment) {
        long traits = w.paths.pin(w.paths.step(Accessor.TRAITS, segment), false);
        int needed = written == null ? Accessor.USABLE : Accessor.USABLE | Accessor.WRITABLE;
        require(b.bool((traits & needed) == needed));
        return traits;
    }

    // Segments

    private @Nullable Object onSegment(Bound segment) {
        String name = call.name;
        if (name.equals("byteSize")) return w.input(query(segment, MemorySegment.class, name, long.class));
        boolean isWrite = name.equals("set") || name.equals("setAtIndex");
        if (!isWrite && !name.equals("get") && !name.equals("getAtIndex")) return null;
        if (!(w.nonNull((Ref) arguments[1]) instanceof Bound given && given.sample instanceof ValueLayout layout))
            return null;
        if (!layout.carrier().isPrimitive()) return null;
        w.paths.pin(given, false);
        type = layout.carrier();
        isBigEndian = layout.order() == ByteOrder.BIG_ENDIAN;
        written = isWrite ? (Value) arguments[3] : null;

        Path path = w.paths.pathOf(segment);
        boolean isSmall = (traitsOf(path) & Accessor.SMALL) != 0;
        boolean isIndexed = name.endsWith("AtIndex");
        long alignment = layout.byteAlignment();
        require(b.bool(alignment <= maxAlignmentOf(segment.type) && !(isIndexed && alignment > bytes())));
        Value offset = isIndexed ? b.op(Op.MUL, (Value) arguments[2], bytes()) : (Value) arguments[2];
        long misalignment = alignment == 1
                ? 0
                : w.paths.pin(w.paths.step(Accessor.MISALIGNMENT, path, w.paths.constant((int) alignment)), false);

        Value slot = b.i32(w.layout.slotOf(path, MemorySegment.class));
        Value size = b.emit(Op.SIZE, Type.I64, slot);
        Value index = isSmall && alignment <= bytes() ? intTimes(offset, bytes()) : null;
        if (index != null) {
            require(b.bool(misalignment == 0));
            Value count = b.op(Op.SHR, size, Integer.numberOfTrailingZeros(bytes()));
            require(b.op(Op.BELOW, index, b.convert(Op.CONVERT, Kind.I32, count)));
            return transfer(slot, index, bytes());
        }
        Value narrow = isSmall ? intTimes(offset, 1) : null;
        Value place = narrow != null ? narrow : offset;
        require(fits(place, b.convert(Op.CONVERT, place.type.kind, size), bytes()));
        require(b.op(Op.EQ, b.op(Op.AND, b.op(Op.ADD, place, misalignment), alignment - 1), 0));
        return transfer(slot, place, 1);
    }

    /** A heap segment is only as aligned as its array's elements. Its class tells, even if it hides the array. */
    private static long maxAlignmentOf(Class<?> segment) {
        return switch (segment.getSimpleName()) {
            case "OfByte" -> Byte.BYTES;
            case "OfShort", "OfChar" -> Short.BYTES;
            case "OfInt", "OfFloat" -> Integer.BYTES;
            case "OfLong", "OfDouble" -> Long.BYTES;
            default -> 1 << 30;
        };
    }

    /** The int that the offset is this multiple of, if it is plainly so; the vectoriser does best with int indices. */
    private static @Nullable Value intTimes(Value offset, int factor) {
        if (factor == 1) return offset.op == Op.CONVERT && offset.args[0].type == Type.I32 ? offset.args[0] : null;
        boolean isScaled = offset.op == Op.MUL
                ? offset.args[1].isConstant(factor)
                : offset.op == Op.SHL && offset.args[1].isConstant(Integer.numberOfTrailingZeros(factor));
        return isScaled ? intTimes(offset.args[0], 1) : null;
    }

    private Value fits(Value place, Value limit, int width) {
        return b.op(Op.BELOW, place, width == 1 ? limit : b.op(Op.MAX, b.op(Op.SUB, limit, width - 1), 0));
    }

    // Buffers

    private @Nullable Object onBuffer(Bound buffer) {
        if (buffer.type.getSimpleName().equals("StringCharBuffer")) return null;
        String name = call.name;
        String letters = call.parameters;
        if (letters.length() == 1 && !name.startsWith("get")) return property(buffer, name);
        boolean isWrite = name.startsWith("put");
        int count = letters.length() - (isWrite ? 2 : 1);
        if (!(isWrite || name.startsWith("get")) || letters.lastIndexOf('L') > 0 || count > 1) return null;
        type = Primitives.named(isWrite ? letters.charAt(letters.length() - 1) : call.result);
        written = isWrite ? (Value) arguments[arguments.length - 1] : null;
        isBigEndian = bytes() > 1 && orderOf(buffer).sample == ByteOrder.BIG_ENDIAN;

        Value index = count == 1 ? (Value) arguments[1] : positionOf(buffer);
        int unit = buffer.sample instanceof ByteBuffer ? 1 : bytes();
        Object result = inBuffer(buffer, index, unit);
        if (count == 0 && !w.fields.write(buffer, Buffer.class, b.op(Op.ADD, index, bytes() / unit))) {
            w.fields.addWritten(
                    buffer, Buffer.class, query(buffer, Buffer.class, "position", int.class), Accessor.MOVE.handle());
        }
        return isWrite ? buffer : result;
    }

    private @Nullable Object property(Bound buffer, String name) {
        return switch (name) {
            case "limit", "capacity" -> w.input(query(buffer, Buffer.class, name, int.class));
            case "position" -> positionOf(buffer);
            case "remaining" -> b.op(Op.SUB, limitOf(buffer), positionOf(buffer));
            case "hasRemaining" -> w.intOf(b.op(Op.LT, positionOf(buffer), limitOf(buffer)));
            case "order" -> orderOf(buffer);
            default -> null;
        };
    }

    private Value limitOf(Bound buffer) {
        return w.input(query(buffer, Buffer.class, "limit", int.class));
    }

    /** The position is written back as a field is. It only moves forward, which leaves the mark alone. */
    private Value positionOf(Bound buffer) {
        return (Value)
                w.fields.read(buffer, Buffer.class, query(buffer, Buffer.class, "position", int.class), int.class);
    }

    private Bound orderOf(Bound buffer) {
        Class<?> kind = buffer.type;
        while (kind.getSuperclass() != Buffer.class) kind = kind.getSuperclass();
        return (Bound)
                w.paths.pin(w.paths.bound(query(buffer, kind, "order", ByteOrder.class), ByteOrder.class), false);
    }

    private Object inBuffer(Bound buffer, Value index, int unit) {
        Path segment = w.paths.step(Accessor.SEGMENT, w.paths.pathOf(buffer));
        traitsOf(segment);
        require(fits(index, limitOf(buffer), bytes() / unit));
        return transfer(b.i32(w.layout.slotOf(segment, MemorySegment.class)), index, unit);
    }

    // View handles

    private @Nullable Object onView(Bound receiver) {
        VarHandle handle = ((VarHandle) Objects.requireNonNull(receiver.sample)).withInvokeBehavior();
        type = handle.varType();
        Class<?> container = handle.coordinateTypes().get(0);
        String coordinates = "(" + container.descriptorString() + "I";
        boolean isWrite =
                call.name.equals("set") && call.descriptor.equals(coordinates + type.descriptorString() + ")V");
        boolean isRead = call.name.equals("get") && call.descriptor.equals(coordinates + ")" + type.descriptorString());
        if (!isRead && !isWrite) return null;
        w.paths.pin(receiver, false);
        byte[] probe = {1, 0, 0, 0, 0, 0, 0, 0};
        isBigEndian =
                Primitives.bitsOf((Object) handle.get(container.isArray() ? probe : ByteBuffer.wrap(probe), 0)) != 1;
        written = isWrite ? (Value) arguments[3] : null;

        Ref bytes = w.nonNull((Ref) arguments[1]);
        Value index = (Value) arguments[2];
        if (!container.isArray()) return inBuffer((Bound) bytes, index, 1);
        if (bytes instanceof Virtual array) {
            w.arrays.moveToMemory(array);
            return isWrite ? Calls.VOID : w.anything(Primitives.typeOf(type));
        }
        require(fits(index, w.arrays.lengthOf(bytes), bytes()));
        if (isWrite) w.arrays.noteWrite(bytes, byte[].class);
        return access(w.arrays.memoryOf(bytes), w.arrays.accessOf(bytes).region(), w.arrays.placeIn(bytes, index), 1);
    }

    // The access itself

    private Object transfer(Value slot, Value index, int scale) {
        if (written != null) {
            w.layout.markWritten(slot, MemorySegment.class);
            w.noteStore();
        }
        return access(slot, Region.RAW, index, scale);
    }

    private Object access(Value memory, Region region, Value index, int scale) {
        Element element = Primitives.elementOf(type);
        boolean swaps = isBigEndian && element.bytes > 1;
        Kind kind = element.kind;
        if (swaps && kind.isFloat()) element = kind == Kind.F32 ? Element.I32 : Element.I64;
        Access access = new Access(element, region, scale, 0);
        if (written != null) {
            Value bits = kind == element.kind ? written : b.convert(Op.BITCAST, element.kind, written);
            b.store(access, memory, index, swaps ? swapped(bits) : bits);
            return Calls.VOID;
        }
        Value value = b.load(access, memory, index);
        if (swaps) value = swapped(value);
        if (type == boolean.class) return w.intOf(b.op(Op.NE, value, 0));
        return kind == element.kind ? value : b.convert(Op.BITCAST, kind, value);
    }

    private Value swapped(Value value) {
        Value reversed = b.op(Op.REVERSE_BYTES, value);
        return bytes() == Short.BYTES ? b.op(type == char.class ? Op.USHR : Op.SHR, reversed, Short.SIZE) : reversed;
    }
}
