package dev.culebra.translate.jdk;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.MadeBuffers;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.BufferPart;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Virtual;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A buffer's position, limit and byte order. One that the kernel made holds them as its {@link BufferPart}s, and those of one
 * from outside are written back as fields are. Its mark cannot be read, so another field has the lowest place that the position
 * or the limit was set to: a mark above that is gone.
 */
final class BufferState {
    final Ref buffer;
    private final IntrinsicContext walk;
    private final Builder b;

    private BufferState(IntrinsicContext walk, Ref buffer) {
        this.walk = walk;
        this.buffer = buffer;
        b = walk.here().b();
    }

    /** Gives null unless a reference that is decided is a buffer with memory, which is the same throughout the call. */
    static @Nullable BufferState of(IntrinsicContext walk, Object ref) {
        boolean isFromOutside =
                ref instanceof Bound bound && bound.sample instanceof Buffer && !JdkClasses.isTextBuffer(bound.type);
        return isFromOutside || Ref.isMadeBuffer((Ref) ref) ? new BufferState(walk, (Ref) ref) : null;
    }

    /** Gives its public class. */
    Class<?> type() {
        Class<?> type = Ref.classOf(buffer);
        while (type.getSuperclass() != Buffer.class) type = type.getSuperclass();
        return type;
    }

    /** Gives the array or the buffer from outside that has its elements. */
    Ref memory() {
        Ref memory = buffer instanceof Virtual ? (Ref) part(BufferPart.MEMORY) : buffer;
        if (!(memory instanceof Choice)) return memory;
        throw new Refusal("a buffer that may show one of several kinds of memory", "Give each a variable of its own.");
    }

    /** Gives where it starts in its memory, in the elements of that. */
    Value start() {
        return buffer instanceof Virtual ? (Value) part(BufferPart.START) : b.i32(0);
    }

    /** Gives how many elements of its memory make one of its own. */
    int stride() {
        Class<?> memory = Ref.classOf(memory());
        boolean showsBytes = memory == byte[].class || ByteBuffer.class.isAssignableFrom(memory);
        return showsBytes ? width() : 1;
    }

    /** Gives the size of one of its elements. */
    int width() {
        return Primitives.elementOf(MadeBuffers.elementOf(type())).bytes;
    }

    Value capacity() {
        return buffer instanceof Virtual
                ? (Value) part(BufferPart.CAPACITY)
                : walk.outside().input(query("capacity"));
    }

    Value limit() {
        return buffer instanceof Virtual ? (Value) part(BufferPart.LIMIT) : read(PathStep.LIMIT, query("limit"));
    }

    Value position() {
        return buffer instanceof Virtual ? (Value) part(BufferPart.POSITION) : read(PathStep.MOVE, query("position"));
    }

    Value remaining() {
        return b.op(Op.SUB, limit(), position());
    }

    /** Gives 1 or 0. */
    Value isBigEndian() {
        return buffer instanceof Virtual
                ? (Value) part(BufferPart.IS_BIG_ENDIAN)
                : read(PathStep.REORDER, firstOrder());
    }

    /** Gives 1 or 0. */
    Value mayHaveMark() {
        return buffer instanceof Virtual ? (Value) part(BufferPart.MAY_HAVE_MARK) : b.i32(1);
    }

    /** Sets the position after a relative access, which leaves the mark alone. */
    void setPosition(Value position) {
        if (!setsPart(BufferPart.POSITION, position)) write(PathStep.MOVE, query("position"), position);
    }

    private void setLimit(Value limit) {
        if (!setsPart(BufferPart.LIMIT, limit)) write(PathStep.LIMIT, query("limit"), limit);
    }

    /** Sets the position. This and the next three methods give the buffer, as its own methods do. */
    Ref moveTo(Value position) {
        setPosition(position);
        if (buffer instanceof Bound)
            write(PathStep.UNMARK, query("capacity"), b.op(Op.MIN, read(PathStep.UNMARK, query("capacity")), position));
        return buffer;
    }

    Ref limitTo(Value limit) {
        setLimit(limit);
        return moveTo(b.op(Op.MIN, position(), limit));
    }

    Ref restart(Value limit) {
        setLimit(limit);
        if (!setsPart(BufferPart.MAY_HAVE_MARK, b.i32(0))) write(PathStep.UNMARK, query("capacity"), b.i32(-1));
        setPosition(b.i32(0));
        return buffer;
    }

    Ref reorder(Value isBigEndian) {
        if (!setsPart(BufferPart.IS_BIG_ENDIAN, isBigEndian)) write(PathStep.REORDER, firstOrder(), isBigEndian);
        return buffer;
    }

    private Object part(BufferPart part) {
        return walk.here().state().heap.get((Virtual) buffer)[part.ordinal()];
    }

    /** Sets a part if the kernel has made the buffer, and tells whether it has. */
    private boolean setsPart(BufferPart part, Value value) {
        if (buffer instanceof Virtual made) walk.here().state().heap.set(made, part.ordinal(), value);
        return buffer instanceof Virtual;
    }

    private AccessPath query(String name) {
        return walk.paths().query((Bound) buffer, Buffer.class, name, int.class);
    }

    /** The code is specialised on the order that a buffer comes with. */
    private AccessPath firstOrder() {
        AccessPath order = walk.paths().query((Bound) buffer, type(), "order", ByteOrder.class);
        AccessPath isBig = walk.paths().step(PathStep.ENDIANNESS, order);
        walk.paths().pin(isBig, false);
        return isBig;
    }

    private Value read(PathStep writer, AccessPath initial) {
        return (Value) walk.fieldVariables().read((Bound) buffer, writer, initial, int.class);
    }

    private void write(PathStep writer, AccessPath initial, Value value) {
        if (!walk.fieldVariables().write((Bound) buffer, writer, value))
            walk.fieldVariables().addWritten((Bound) buffer, writer, initial, writer.handle());
    }
}
