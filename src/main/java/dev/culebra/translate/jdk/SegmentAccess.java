package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.probe.HandleLayout;
import dev.culebra.probe.MemoryHandles;
import dev.culebra.probe.SegmentAlignment;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call that reads or writes a segment, a buffer, or bytes through a handle. What holds for the whole call is
 * assumed: that the memory is alive, open to this thread, writable, aligned, and in which byte order. The bounds are
 * checked as the kernel runs. Whatever fails, Java makes the same call to get its exception.
 */
final class SegmentAccess {
    private static final List<Class<?>> WIDENINGS =
            List.of(byte.class, short.class, int.class, long.class, float.class, double.class);

    private final IntrinsicContext walk;
    private final Builder b;
    private final Bytecode call;
    private final Object[] arguments;

    private Class<?> type = byte.class;
    private Value isBigEndian;
    /** The class of a segment or buffer settles this, and that class is assumed. */
    private boolean isOnHeap;

    /** This is the value to store, or null if the call reads. */
    private @Nullable Value written;

    SegmentAccess(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        this.walk = walk;
        this.b = walk.here().b();
        this.call = call;
        this.arguments = arguments;
        isBigEndian = b.bool(false);
    }

    private void require(Value condition) {
        walk.exits().callThrowsUnless(condition);
    }

    private int bytes() {
        return Primitives.elementOf(type).bytes;
    }

    /** Leaves unless the segment allows this access at all. */
    private long traitsOf(AccessPath segment) {
        long traits = walk.paths().pin(walk.paths().step(PathStep.TRAITS, segment), false);
        int needed = written == null ? PathStep.USABLE : PathStep.USABLE | PathStep.WRITABLE;
        require(b.bool((traits & needed) == needed));
        return traits;
    }

    // Segments

    /** Java makes the segment before the call. */
    Ref ofArray() {
        if (!(walk.exits().nonNull((Ref) arguments[0]) instanceof Bound array)) {
            throw new Refusal("a segment of a local array or of a row", "Make the segment before the kernel.");
        }
        MethodHandle maker = MemberAccess.erase(walk.memberAccess().link(call, Object.class));
        return walk.paths()
                .bound(
                        walk.paths()
                                .step(
                                        walk.here().frame().site(),
                                        call.name,
                                        maker,
                                        walk.paths().pathOf(array)),
                        MemorySegment.class);
    }

    Value sizeOf(Bound segment, @Nullable Value size) {
        return size != null
                ? size
                : walk.outside().input(walk.paths().query(segment, MemorySegment.class, "byteSize", long.class));
    }

    Virtual slice(Bound segment, Value start, Value available) {
        Value offset = (Value) arguments[1];
        Value rest = b.op(Op.SUB, available, offset);
        Value size = arguments.length == 3 ? (Value) arguments[2] : rest;
        require(b.op(Op.LE, b.i64(0), b.op(Op.OR, offset, size)));
        require(b.op(Op.LE, size, rest));
        return walk.virtuals().create(segment.type, segment, true, new Object[] {b.op(Op.ADD, start, offset), size});
    }

    @Nullable
    Object byLayout(Bound segment, Value start, @Nullable Value size, boolean isIndexed) {
        if (!(walk.exits().nonNull((Ref) arguments[1]) instanceof Bound given
                && given.sample instanceof ValueLayout layout)) return null;
        if (!layout.carrier().isPrimitive()) return null;
        walk.paths().pin(given, false);
        written = call.result == 'V' ? (Value) arguments[3] : null;
        Value offset = (Value) arguments[2];
        if (isIndexed) {
            require(b.bool(layout.byteAlignment() <= layout.byteSize()));
            offset = b.op(Op.MUL, offset, layout.byteSize());
        }
        return inSegment(segment, start, size, offset, HandleLayout.of(layout));
    }

    private Object inSegment(Bound segment, Value start, @Nullable Value extent, Value offset, HandleLayout placement) {
        type = placement.type();
        isBigEndian = b.bool(placement.isBigEndian());
        long alignment = placement.alignment();
        isOnHeap = segment.sample instanceof MemorySegment sample && !sample.isNative();
        AccessPath path = walk.paths().pathOf(segment);
        boolean isSmall = (traitsOf(path) & PathStep.SMALL) != 0;
        long limit = SegmentAlignment.limitOf((MemorySegment) Objects.requireNonNull(segment.sample));
        if (limit == 0) throw new Refusal("a heap segment on this JDK", "Use the array itself.");
        require(b.bool(alignment <= limit));
        long misalignment = alignment == 1
                ? 0
                : walk.paths()
                        .pin(
                                walk.paths()
                                        .step(
                                                PathStep.MISALIGNMENT,
                                                path,
                                                walk.paths().constant((int) alignment)),
                                false);
        Value slot = b.i32(walk.frameLayout().slotOf(path, MemorySegment.class));
        Value size = extent != null ? extent : b.emit(Op.SIZE, Type.I64, slot);
        int stride = placement.size();
        Value index = isSmall && stride % alignment == 0 ? intTimes(offset, stride) : null;
        if (index != null) {
            requireAligned(b.op(Op.ADD, start, misalignment), alignment);
            Value count = Integer.bitCount(stride) == 1
                    ? b.op(Op.SHR, size, Integer.numberOfTrailingZeros(stride))
                    : b.op(Op.DIV, size, stride);
            require(b.op(Op.BELOW, index, b.convert(Op.CONVERT, Kind.I32, count)));
            if (start.isConstant(0) && stride == bytes()) return transfer(slot, index, stride);
            Value first = b.op(Op.ADD, b.convert(Op.CONVERT, Kind.I32, start), placement.offset());
            return transfer(slot, b.op(Op.ADD, first, b.op(Op.MUL, index, stride)), 1);
        }
        Value narrow = isSmall ? intTimes(offset, 1) : null;
        Value inside = narrow != null ? narrow : offset;
        require(fits(inside, b.convert(Op.CONVERT, inside.type.kind, size), stride));
        Value place = b.op(Op.ADD, b.convert(Op.CONVERT, inside.type.kind, start), inside);
        requireAligned(b.op(Op.ADD, place, misalignment), alignment);
        return transfer(slot, b.op(Op.ADD, place, placement.offset()), 1);
    }

    private void requireAligned(Value address, long alignment) {
        require(b.op(Op.EQ, b.op(Op.AND, address, alignment - 1), 0));
    }

    /**
     * Gives the int that the offset is this multiple of, if it is plainly so; the vectoriser does best with int
     * indices.
     */
    private static @Nullable Value intTimes(Value offset, int factor) {
        if (factor == 1) return offset.op == Op.CONVERT && offset.args[0].type == Type.I32 ? offset.args[0] : null;
        boolean isScaled = offset.op == Op.MUL
                ? offset.args[1].isConstant(factor)
                : offset.op == Op.SHL
                        && Integer.bitCount(factor) == 1
                        && offset.args[1].isConstant(Integer.numberOfTrailingZeros(factor));
        return isScaled ? intTimes(offset.args[0], 1) : null;
    }

    private Value fits(Value place, Value limit, int width) {
        return b.op(Op.BELOW, place, width == 1 ? limit : b.op(Op.MAX, b.op(Op.SUB, limit, width - 1), 0));
    }

    // Buffers

    /** Translates a buffer's {@code get} or {@code put} of one value. Gives null for one of many. */
    @Nullable
    Object onBuffer(BufferState buffer, boolean isWrite) {
        String letters = call.parameters;
        int count = letters.length() - (isWrite ? 2 : 1);
        if (letters.lastIndexOf('L') > 0 || count > 1) return null;
        type = Primitives.named(isWrite ? letters.charAt(letters.length() - 1) : call.result);
        written = isWrite ? (Value) arguments[arguments.length - 1] : null;
        if (bytes() > 1) isBigEndian = b.op(Op.NE, buffer.isBigEndian(), 0);
        Value index = count == 1 ? (Value) arguments[1] : buffer.position();
        Object result = inBuffer(buffer, index);
        if (count == 0) buffer.setPosition(b.op(Op.ADD, index, bytes() / buffer.width()));
        return isWrite ? buffer.buffer : result;
    }

    private Object inBuffer(BufferState buffer, Value index) {
        Ref memory = buffer.memory();
        boolean isArray = Ref.classOf(memory).isArray();
        AccessPath segment = isArray
                ? null
                : walk.paths().step(PathStep.SEGMENT, walk.paths().pathOf((Bound) memory));
        if (segment != null) traitsOf(segment);
        require(fits(index, buffer.limit(), bytes() / buffer.width()));
        Value place = b.op(Op.ADD, buffer.start(), b.op(Op.MUL, index, buffer.stride()));
        if (segment == null && Ref.classOf(memory) == byte[].class && bytes() > 1) return inBytes(memory, place);
        if (segment == null) {
            if (written == null)
                return walk.arrayAccess().load(walk.arrayAccess().checked(memory, place), place);
            walk.arrayAccess().store(walk.arrayAccess().checked(memory, place), place, written);
            return Intrinsics.VOID;
        }
        isOnHeap = ((Bound) memory).sample instanceof Buffer sample && !sample.isDirect();
        Value slot = b.i32(walk.frameLayout().slotOf(segment, MemorySegment.class));
        return buffer.start().isConstant(0)
                ? transfer(slot, index, buffer.width())
                : transfer(slot, place, buffer.width() / buffer.stride());
    }

    // Handles

    /**
     * Translates a handle's plain {@code get} or {@code set}, whose primitives may be widened on the way as Java's are.
     */
    @Nullable
    Object onHandle(Bound receiver, VarHandle handle) {
        if (!MemoryHandles.isView(handle) && !MemoryHandles.takesSegment(handle)) return null;
        boolean isWrite = call.name.equals("set");
        if (arguments.length != (isWrite ? 4 : 3)) return null;
        char value = isWrite ? call.parameters.charAt(3) : call.result;
        char place = call.parameters.charAt(2);
        String coordinates = "(" + handle.coordinateTypes().get(0).descriptorString() + place;
        if (value == 'L'
                || place == 'L'
                || !call.descriptor.equals(coordinates + (isWrite ? value + ")V" : ")" + value))) return null;
        type = handle.varType();
        Class<?> named = Primitives.named(value);
        Class<?> index = handle.coordinateTypes().get(1);
        if (!passes(handle, Primitives.named(place), index)) return null;
        if (!(isWrite ? passes(handle, named, type) : passes(handle, type, named))) return null;

        walk.paths().pin(receiver, false);
        written = isWrite ? converted(arguments[3], type) : null;
        Ref memory = walk.exits().nonNull((Ref) arguments[1]);
        Value offset = converted(arguments[2], index);
        Object result = index == long.class ? byLayout(handle, memory, offset) : byView(handle, memory, offset);
        return result instanceof Value ? converted(result, named) : result;
    }

    private Value converted(Object value, Class<?> to) {
        return b.convert(Op.CONVERT, Primitives.typeOf(to).kind, (Value) value);
    }

    private @Nullable Object byLayout(VarHandle handle, Ref memory, Value offset) {
        HandleLayout placement = MemoryHandles.layoutOf(handle);
        if (placement == null) return null;
        if (memory instanceof Bound whole) return inSegment(whole, b.i64(0), null, offset, placement);
        if (memory instanceof Staged) throw differentMemory();
        Object[] extent = walk.here().state().heap.get((Virtual) memory);
        return inSegment((Bound) ((Virtual) memory).shape, (Value) extent[0], (Value) extent[1], offset, placement);
    }

    private static Refusal differentMemory() {
        return new Refusal(
                "a different segment or buffer for each element", "Use one, with an offset for each element.");
    }

    private static boolean passes(VarHandle handle, Class<?> from, Class<?> to) {
        if (from == to) return true;
        int rank = WIDENINGS.indexOf(from == char.class ? short.class : from);
        return !handle.hasInvokeExactBehavior() && rank >= 0 && rank < WIDENINGS.indexOf(to);
    }

    private Object byView(VarHandle handle, Ref bytes, Value index) {
        boolean isArray = Ref.classOf(bytes) == byte[].class;
        byte[] probe = {1, 0, 0, 0, 0, 0, 0, 0};
        Object read = handle.withInvokeBehavior().get(isArray ? probe : ByteBuffer.wrap(probe), 0);
        isBigEndian = b.bool(Primitives.bitsOf(read) != 1);
        if (isArray) {
            require(fits(index, walk.arrayMemory().lengthOf(bytes), bytes()));
            return inBytes(bytes, index);
        }
        BufferState buffer = BufferState.of(walk, bytes);
        if (buffer == null) throw differentMemory();
        return inBuffer(buffer, index);
    }

    /** Reads or writes a wider value in a {@code byte[]}. The index has been checked. */
    private Object inBytes(Ref bytes, Value index) {
        if (bytes instanceof Virtual array) {
            walk.arrayMemory().moveToMemory(array);
            return written != null ? Intrinsics.VOID : walk.here().anything(Primitives.typeOf(type));
        }
        if (written != null && bytes instanceof Staged row) {
            throw walk.staged()
                    .unsupported(
                            row,
                            new Refusal("a store of a wider value into a row of bytes", "Store the bytes one by one."));
        }
        if (written != null) walk.arrayAccess().noteWrite(bytes, byte[].class);
        return access(
                walk.arrayMemory().memoryOf(bytes),
                walk.arrayMemory().accessOf(bytes).region(),
                walk.arrayMemory().placeIn(bytes, index),
                1);
    }

    // The access itself

    private Object transfer(Value slot, Value index, int scale) {
        if (written != null) {
            walk.frameLayout().markWritten(slot, MemorySegment.class);
            walk.here().noteStore();
        }
        return access(slot, isOnHeap ? Region.VIEW : Region.RAW, index, scale);
    }

    private Object access(Value memory, Region region, Value index, int scale) {
        Element element = Primitives.elementOf(type);
        boolean swaps = !isBigEndian.isConstant(0) && element.bytes > 1;
        Kind kind = element.kind;
        if (swaps && kind.isFloat()) element = kind == Kind.F32 ? Element.I32 : Element.I64;
        Access access = new Access(element, region, scale, 0);
        if (written != null) {
            Value bits = kind == element.kind ? written : b.convert(Op.BITCAST, element.kind, written);
            b.store(access, memory, index, swaps ? swapped(bits) : bits);
            return Intrinsics.VOID;
        }
        Value value = b.load(access, memory, index);
        if (swaps) value = swapped(value);
        if (type == boolean.class) return walk.here().intOf(b.op(Op.NE, value, 0));
        return kind == element.kind ? value : b.convert(Op.BITCAST, kind, value);
    }

    private Value swapped(Value value) {
        Value reversed = b.op(Op.REVERSE_BYTES, value);
        if (bytes() == Short.BYTES) reversed = b.op(type == char.class ? Op.USHR : Op.SHR, reversed, Short.SIZE);
        return b.op(Op.SELECT, isBigEndian, reversed, value);
    }
}
