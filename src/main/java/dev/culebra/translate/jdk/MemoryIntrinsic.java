package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Virtual;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The methods of segments, and of the handles that read and write memory. {@link SegmentAccess} emits their code. */
enum MemoryIntrinsic implements Intrinsic {
    OF_ARRAY,
    SEGMENT_SIZE,
    SLICE,
    AT_OFFSET,
    AT_INDEX,
    THROUGH_HANDLE;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        SegmentAccess access = new SegmentAccess(walk, call, arguments);
        if (this == OF_ARRAY) return access.ofArray();
        if (arguments[0] instanceof Virtual slice) {
            Object[] extent = walk.here().state().heap.get(slice);
            return onPart(access, (Bound) slice.shape, (Value) extent[0], (Value) extent[1]);
        }
        if (!(arguments[0] instanceof Bound receiver)) return null;
        if (receiver.sample instanceof VarHandle handle) return access.onHandle(receiver, handle);
        return receiver.sample instanceof MemorySegment
                ? onPart(access, receiver, walk.here().b().i64(0), null)
                : null;
    }

    /** Works on the part of a segment that has this start and size, or on all of it if there is no size. */
    private @Nullable Object onPart(SegmentAccess access, Bound segment, Value start, @Nullable Value size) {
        if (this == SEGMENT_SIZE) return access.sizeOf(segment, size);
        if (this == SLICE) return access.slice(segment, start, access.sizeOf(segment, size));
        return access.byLayout(segment, start, size, this == AT_INDEX);
    }
}
