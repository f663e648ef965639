package dev.culebra.translate.jdk;

import dev.culebra.binding.MadeBuffers;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Virtual;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The methods that make a NIO buffer. It is a virtual object with the {@link BufferPart}s. */
enum BufferMaker implements Intrinsic {
    WRAP,
    ALLOCATE,
    DUPLICATE,
    SLICE,
    /** The method shows what remains of a {@code ByteBuffer} as wider elements. */
    VIEW;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Class<?> result = Classes.load(org.objectweb.asm.Type.getReturnType(call.descriptor), Object.class);
        if (this == WRAP) return call.descriptor.startsWith("([") ? wrap(walk, result, arguments) : null;
        if (this == ALLOCATE) {
            Value capacity = (Value) arguments[0];
            walk.exits()
                    .callThrowsUnless(walk.here().b().op(Op.LE, walk.here().b().i32(0), capacity));
            return wrap(
                    walk,
                    result,
                    walk.arrayAccess().allocate(MadeBuffers.elementOf(result).arrayType(), capacity));
        }
        BufferState source = BufferState.of(walk, arguments[0]);
        if (source == null) return null;
        Builder b = walk.here().b();
        // A new ByteBuffer is big-endian whatever it was made from.
        Value order = this != VIEW && source.type() == ByteBuffer.class ? b.i32(1) : source.isBigEndian();
        if (this == DUPLICATE) {
            Object[] parts = {
                source.memory(),
                source.start(),
                source.capacity(),
                source.limit(),
                source.position(),
                order,
                source.mayHaveMark()
            };
            return create(walk, source.type(), parts);
        }
        Value first = source.position();
        Value count = source.remaining();
        if (arguments.length > 1) {
            first = BufferIntrinsic.within(walk, arguments[1], source.limit());
            count = BufferIntrinsic.within(walk, arguments[2], b.op(Op.SUB, source.limit(), first));
        }
        if (this == VIEW) {
            int width = Primitives.elementOf(MadeBuffers.elementOf(result)).bytes;
            count = b.op(Op.USHR, count, Integer.numberOfTrailingZeros(width));
        }
        Value start = b.op(Op.ADD, source.start(), b.op(Op.MUL, first, source.stride()));
        Object[] parts = {source.memory(), start, count, count, b.i32(0), order, b.i32(0)};
        return create(walk, this == VIEW ? result : source.type(), parts);
    }

    private static Virtual wrap(IntrinsicContext walk, Class<?> type, Object... arguments) {
        Builder b = walk.here().b();
        Ref array = walk.exits().nonNull((Ref) arguments[0]);
        Value length = walk.arrayMemory().lengthOf(array);
        Value position = b.i32(0);
        Value limit = length;
        if (arguments.length > 1) {
            position = BufferIntrinsic.within(walk, arguments[1], length);
            limit = b.op(Op.ADD, position, BufferIntrinsic.within(walk, arguments[2], b.op(Op.SUB, length, position)));
        }
        // Native code runs only where the machine's own order is little-endian.
        Value order = b.i32(type == ByteBuffer.class ? 1 : 0);
        return create(walk, type, new Object[] {array, b.i32(0), length, limit, position, order, b.i32(0)});
    }

    private static Virtual create(IntrinsicContext walk, Class<?> type, Object[] parts) {
        return walk.virtuals().create(type, type, false, parts);
    }
}
