package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref.Bound;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** The methods of NIO buffers. */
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
    REWIND;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments[0] instanceof Bound buffer && buffer.sample instanceof Buffer)) return null;
        if (JdkClasses.isTextBuffer(buffer.type)) return null;
        Builder b = walk.here().b();
        SegmentAccess access = new SegmentAccess(walk, call, arguments);
        BufferPosition cursor = new BufferPosition(walk, buffer);
        return switch (this) {
            case GET, PUT -> access.onBuffer(buffer, this == PUT);
            case CAPACITY -> cursor.capacity();
            case LIMIT -> arguments.length == 1 ? cursor.limit() : access.move(cursor, (Value) arguments[1], true);
            case POSITION ->
                arguments.length == 1 ? cursor.position() : access.move(cursor, (Value) arguments[1], false);
            case REMAINING -> b.op(Op.SUB, cursor.limit(), cursor.position());
            case HAS_REMAINING -> walk.here().intOf(b.op(Op.LT, cursor.position(), cursor.limit()));
            case ORDER -> access.orderOf(buffer);
            case CLEAR -> cursor.restart(cursor.capacity());
            case FLIP -> cursor.restart(cursor.position());
            case REWIND -> cursor.restart(cursor.limit());
        };
    }
}
