package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The methods that use a NIO buffer. Those that make one are in {@link BufferMaker}. */
enum BufferIntrinsic implements Intrinsic {
    GET,
    PUT,
    CAPACITY,
    LIMIT,
    POSITION,
    REMAINING,
    HAS_REMAINING,
    ORDER,
    CLEAR,
    FLIP,
    REWIND,
    ARRAY;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        BufferState buffer = BufferState.of(walk, arguments[0]);
        if (buffer == null) return null;
        Builder b = walk.here().b();
        SegmentAccess access = new SegmentAccess(walk, call, arguments);
        boolean asks = arguments.length == 1;
        return switch (this) {
            case GET, PUT -> access.onBuffer(buffer, this == PUT);
            case CAPACITY -> buffer.capacity();
            case LIMIT -> asks ? buffer.limit() : buffer.limitTo(within(walk, arguments[1], buffer.capacity()));
            case POSITION -> asks ? buffer.position() : buffer.moveTo(within(walk, arguments[1], buffer.limit()));
            case REMAINING -> buffer.remaining();
            case HAS_REMAINING -> walk.here().intOf(b.op(Op.LT, buffer.position(), buffer.limit()));
            case ORDER -> asks ? orderOf(walk, buffer.isBigEndian()) : reorder(walk, buffer, (Ref) arguments[1]);
            case CLEAR -> buffer.restart(buffer.capacity());
            case FLIP -> buffer.restart(buffer.position());
            case REWIND -> buffer.restart(buffer.limit());
            case ARRAY -> Ref.classOf(buffer.memory()).isArray() && buffer.stride() == 1 ? buffer.memory() : null;
        };
    }

    /** Gives a place, having left unless it lies from zero to an end, both included. */
    static Value within(IntrinsicContext walk, Object place, Value end) {
        Builder b = walk.here().b();
        walk.exits().callThrowsUnless(b.op(Op.LE, b.i32(0), (Value) place));
        walk.exits().callThrowsUnless(b.op(Op.LE, (Value) place, end));
        return (Value) place;
    }

    private static Ref orderOf(IntrinsicContext walk, Value isBigEndian) {
        Ref[] orders = {
            walk.paths().constant(ByteOrder.LITTLE_ENDIAN, false), walk.paths().constant(ByteOrder.BIG_ENDIAN, false)
        };
        return isBigEndian.isConstant() ? orders[(int) isBigEndian.imm] : new Choice(isBigEndian, orders);
    }

    private static @Nullable Ref reorder(IntrinsicContext walk, BufferState buffer, Ref order) {
        if (!(walk.outside().decided(order) instanceof Bound given && given.sample instanceof ByteOrder)) return null;
        walk.paths().pin(given, false);
        return buffer.reorder(walk.here().b().i32(given.sample == ByteOrder.BIG_ENDIAN ? 1 : 0));
    }
}
