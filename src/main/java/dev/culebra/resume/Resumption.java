package dev.culebra.resume;

import dev.culebra.binding.Departure;
import dev.culebra.binding.Exit;
import dev.culebra.binding.JavaFrame;
import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodFrames;
import dev.culebra.resume.MethodCopies.Continuation;
import dev.culebra.resume.MethodCopies.Mode;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finishes in Java the frames that native code has left. The outermost frame's continuation calls the next, so each is a
 * real frame with its handlers in place. Whenever one stops at a loop's header, native code is offered the loop, and
 * what that hands back replaces the frame.
 */
public final class Resumption implements Supplier<@Nullable Object> {
    /** A loop's header, with the way into native code there. */
    record Loop(ResumePoint header, Reentry entry) {}

    private final MethodCopies copies;
    private final Mode mode;
    private final Departure departure;
    private final int depth;

    private Resumption(MethodCopies copies, Mode mode, Departure departure, int depth) {
        this.copies = copies;
        this.mode = mode;
        this.departure = departure;
        this.depth = depth;
    }

    /** Runs the frames to the end of the outermost, and gives its result, boxed as a {@link JavaFrame}'s places are. */
    public static @Nullable Object finish(MethodCopies copies, Departure departure) {
        return new Resumption(copies, modeAfter(departure), departure, 0).get();
    }

    /** What follows an exit that will be compiled in is worth a history. */
    private static Mode modeAfter(Departure departure) {
        return departure.reason() == Exit.Reason.UNEXPLORED ? Mode.EXPLORING : Mode.RESUMING;
    }

    @Override
    public @Nullable Object get() {
        try {
            return run(mode, departure, depth);
        } catch (Throwable thrown) {
            throw Resumption.<RuntimeException>rethrow(thrown);
        }
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The program's checked exceptions pass through.
    private static <T extends Throwable> T rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }

    private @Nullable Object run(Mode firstMode, Departure first, int firstDepth) throws Throwable {
        Mode now = firstMode;
        Departure from = first;
        for (int k = firstDepth; ; k = 0) {
            JavaFrame frame = from.frames()[k];
            @Nullable Object[] places = frame.places();
            Supplier<?> callee = k + 1 < from.frames().length ? new Resumption(copies, now, from, k + 1) : null;
            Continuation continuation = copies.continuationAt(frame.point(), now);
            // An exit at the first instruction of a loop must not go straight back into it.
            boolean mustPassHeader = from.reason() != Exit.Reason.LOOP_END && frame.point().isAtHeader();
            int budget = mustPassHeader ? 1 : 0;
            do {
                int header = (int) continuation.code().invokeExact(places, callee, budget);
                if (header < 0) return places[0];
                Loop loop = loopAt(continuation, frame.point().method(), header);
                from = now.counts && copies.host.wantsHistory() ? null : loop.entry.enter(places);
                if (from == null) {
                    continuation = copies.continuationAt(loop.header, now);
                    budget = loop.entry.budget();
                    callee = null;
                }
            } while (from == null);
            now = modeAfter(from);
        }
    }

    private Loop loopAt(Continuation continuation, MethodBody method, int header) {
        Map<Integer, Loop> loops = continuation.method().loops;
        Loop known = loops.get(header);
        if (known != null) return known;
        ResumePoint point = ResumePoint.before(method, header);
        loops.putIfAbsent(header, new Loop(point, copies.host.entryOf(point)));
        return Objects.requireNonNull(loops.get(header));
    }

    /** A handle of the method's erased type, that runs it as a continuation from its start. */
    static MethodHandle entryOf(MethodCopies copies, Mode mode, MethodBody method) {
        MethodType called = MethodType.methodType(Object.class, MethodCopies.class, Mode.class, ResumePoint.class, Object[].class);
        MethodHandle call;
        try {
            call = MethodHandles.lookup().findStatic(Resumption.class, "call", called);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
        String asInts = (method.parameters + method.result).replaceAll("[ZBCS]", "I");
        MethodHandle widened = MethodHandles.insertArguments(call, 0, copies, mode, ResumePoint.before(method, 0))
                .asCollector(Object[].class, method.parameters.length())
                .asType(CopyWriter.erasedType(asInts.substring(0, asInts.length() - 1), asInts.charAt(asInts.length() - 1)));
        return MethodHandles.explicitCastArguments(widened, CopyWriter.erasedType(method.parameters, method.result));
    }

    @SuppressWarnings("UnusedMethod")
    private static @Nullable Object call(MethodCopies copies, Mode mode, ResumePoint start, @Nullable Object[] arguments) {
        @Nullable Object[] places = start.newPlaces();
        int local = 0;
        for (int k = 0; k < arguments.length; k++) {
            places[local] = arguments[k];
            local += MethodFrames.sizeOf(start.method().parameters.charAt(k));
        }
        JavaFrame[] frames = {new JavaFrame(start, places)};
        return new Resumption(copies, mode, new Departure(frames, Exit.Reason.LOOP_END), 0).get();
    }
}
