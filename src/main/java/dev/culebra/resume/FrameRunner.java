package dev.culebra.resume;

import dev.culebra.binding.Departure;
import dev.culebra.binding.Exit;
import dev.culebra.binding.JavaFrame;
import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.MethodFrames;
import dev.culebra.resume.MethodCopies.Continuation;
import dev.culebra.resume.MethodCopies.Mode;
import dev.culebra.runtime.Unchecked;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs one frame of a {@link Departure} to its end. A frame's continuation calls the next frame's runner, so each is a real
 * frame with its handlers in place. Whenever one stops at a loop's header, native code is offered the loop, and what that
 * hands back replaces the frame.
 *
 * <p>{@link Resumption} loads this as a hidden class, which stack traces leave out. So no descriptor here may name it.
 */
final class FrameRunner implements Supplier<@Nullable Object> {
    private final MethodCopies copies;
    private final Mode mode;
    private final Departure departure;
    private final int depth;

    private FrameRunner(MethodCopies copies, Mode mode, Departure departure, int depth) {
        this.copies = copies;
        this.mode = mode;
        this.departure = departure;
        this.depth = depth;
    }

    static @Nullable Object finish(MethodCopies copies, Departure departure) throws Throwable {
        return run(copies, modeAfter(departure), departure, 0);
    }

    /** Runs a whole method as a continuation from its start. */
    static @Nullable Object call(MethodCopies copies, Mode mode, ResumePoint start, @Nullable Object[] arguments)
            throws Throwable {
        @Nullable Object[] places = start.newPlaces();
        int local = 0;
        for (int k = 0; k < arguments.length; k++) {
            places[local] = arguments[k];
            local += MethodFrames.sizeOf(start.method().parameters.charAt(k));
        }
        JavaFrame[] frames = {new JavaFrame(start, places)};
        return run(copies, mode, new Departure(frames, Exit.Reason.LOOP_END), 0);
    }

    /** What follows an exit that will be compiled in is worth a history. */
    private static Mode modeAfter(Departure departure) {
        return departure.reason() == Exit.Reason.UNEXPLORED ? Mode.EXPLORING : Mode.RESUMING;
    }

    @Override
    public @Nullable Object get() {
        try {
            return run(copies, mode, departure, depth);
        } catch (Throwable thrown) {
            throw Unchecked.rethrow(thrown);
        }
    }

    private static @Nullable Object run(MethodCopies copies, Mode firstMode, Departure first, int firstDepth)
            throws Throwable {
        Mode now = firstMode;
        Departure from = first;
        for (int k = firstDepth; ; k = 0) {
            JavaFrame frame = from.frames()[k];
            @Nullable Object[] places = frame.places();
            Supplier<?> callee = null;
            if (k + 1 < from.frames().length) callee = new FrameRunner(copies, now, from, k + 1);
            Continuation continuation = copies.continuationAt(frame.point(), now);
            // An exit at the first instruction of a loop must not go straight back into it.
            boolean mustPassHeader =
                    from.reason() != Exit.Reason.LOOP_END && frame.point().isAtHeader();
            int budget = mustPassHeader ? 1 : 0;
            do {
                int header = (int) continuation.code().invokeExact(places, callee, budget);
                if (header < 0) return places[0];
                MethodCopies.LoopHeader loop =
                        copies.loopAt(continuation, frame.point().method(), header);
                if (copies.host.keepsCall()) now = Mode.WHOLE;
                boolean stays = !now.reenters || (now.counts && copies.host.wantsHistory());
                from = stays ? null : loop.reentry().enter(places);
                if (from == null) {
                    continuation = copies.continuationAt(loop.point(), now);
                    budget = loop.reentry().budget();
                    callee = null;
                }
            } while (from == null);
            now = modeAfter(from);
        }
    }
}
