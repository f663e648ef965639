package dev.culebra.engine.range;

import dev.culebra.engine.call.Call;
import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.site.Invocation;
import dev.culebra.engine.site.Match;
import dev.culebra.engine.site.Site;
import dev.culebra.engine.site.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One call of a range on several threads. The call is bound once and cut into pieces, which the caller and its helpers
 * claim in ascending order. The caller starts at once, and forks the helpers when it has seen that the rest is worth it.
 *
 * <p>Only native code runs on the helpers. A piece that leaves it stops the claiming, and once all threads are done the
 * caller merges the results and concludes such pieces in order. So the lowest index's exception comes out, and the
 * blocks of a sum are added as one thread would add them.
 */
final class ParallelCall {
    /** About twice what it takes to wake a worker. */
    private static final long WORTHWHILE_NANOS = 60_000;

    private static final int CLAIMS_PER_THREAD = 24;
    /** A piece of a long range is whole strips of any vector loop. */
    private static final int ALIGNMENT = 64;

    private static final long SPIN_NANOS = 200_000;

    private static final Object RETURNED = new Object();

    private final Site site;
    private final RangeRoot root;
    private final Version version;
    private final Call whole;
    private final long length;
    private final int helpers;
    private final long pieceLength;
    private final int piecesPerClaim;

    /** For each piece: {@link #RETURNED}, the {@link Call} that left, what it threw, or null if it has not run. */
    private final @Nullable Object[] outcomes;

    private final long[] results;

    private final AtomicInteger next = new AtomicInteger();
    private volatile boolean isStopped;

    private ParallelCall(Site site, Match match, int end) {
        ForkJoinPool pool = ForkJoinTask.getPool();
        this.site = site;
        this.root = (RangeRoot) site.root;
        this.version = match.version();
        this.whole = match.call();
        this.length = (long) end - RangeRoot.from(whole.arguments);
        this.helpers = pool != null ? pool.getParallelism() - 1 : ForkJoinPool.getCommonPoolParallelism();
        long share = Math.max(1, length / (CLAIMS_PER_THREAD * (helpers + 1L)));
        if (length >= ALIGNMENT * 4 * (helpers + 1L)) share = Math.ceilDiv(share, ALIGNMENT) * ALIGNMENT;
        this.pieceLength = root.operation.block() > 1 ? root.operation.block() : share;
        this.piecesPerClaim = (int) Math.ceilDiv(share, pieceLength);
        this.outcomes = new Object[(int) Math.ceilDiv(length, pieceLength)];
        this.results = new long[outcomes.length];
    }

    static @Nullable Object call(Site site, @Nullable Object[] arguments) throws Throwable {
        RangeRoot root = (RangeRoot) site.root;
        if (Baseline.isOn()) return site.callFast(arguments);
        site.stopTuning();
        long length = root.work(arguments);
        if (length * root.nanosPerIndex >= WORTHWHILE_NANOS || (length > 0 && Observation.isOn())) {
            Match match = site.selector.select(arguments);
            Kernel kernel = match.version().kernel;
            // The race sees only the calls that are too short to share, so it does not speak for this one.
            boolean isNative = root.hasForked
                    ? match.version().hasCode()
                    : kernel.whyJava().isEmpty();
            if (match.isHit() && isNative && match.call().obstacle().isEmpty()) {
                String obstacle = ParallelCheck.obstacle(root.operation, match);
                kernel.ranInOrder(obstacle.isEmpty() ? "" : "parallel() runs in order: " + obstacle + ".");
                site.observe(kernel, arguments);
                if (obstacle.isEmpty()) return inStrips(site, match);
            }
        }
        long start = System.nanoTime();
        Object result = site.callFast(arguments);
        if (length > 0) root.nanosPerIndex = (double) (System.nanoTime() - start) / length;
        return result;
    }

    /** Runs a range that may have only its first strip staged. The threads share one strip at a time. */
    private static @Nullable Object inStrips(Site site, Match first) throws Throwable {
        RangeRoot root = (RangeRoot) site.root;
        @Nullable Object[] arguments = first.call().arguments;
        int to = RangeRoot.to(arguments);
        Object total = root.result(arguments);
        for (Match match = first; ; ) {
            int end = Math.min(to, match.call().stripEnd());
            total = new ParallelCall(site, match, end).run(total);
            if (end == to) return total;
            @Nullable Object[] rest = RangeRoot.part(arguments, end, to);
            match = site.selector.select(rest);
            boolean isShared = match.isHit()
                    && match.version().kernel.whyJava().isEmpty()
                    && match.call().obstacle().isEmpty();
            if (isShared && ParallelCheck.obstacle(root.operation, match).isEmpty()) continue;
            root.skip(rest, RangeRoot.part(arguments, end, end), total);
            return new Invocation(site, rest).resume();
        }
    }

    /** Gives the result of this part of the range, combined with that of what came before. */
    private @Nullable Object run(@Nullable Object before) throws Throwable {
        version.touch();
        List<Helper> forked = new ArrayList<>();
        try {
            double rate = Double.isInfinite(root.nanosPerIndex) ? 0 : root.nanosPerIndex;
            long start = System.nanoTime();
            long done = 0;
            do {
                if (done > 0) rate = (double) (System.nanoTime() - start) / done;
                if (forked.isEmpty() && rate * (length - done) >= WORTHWHILE_NANOS) fork(forked);
                done = Math.min(length, done + piecesPerClaim * pieceLength);
            } while (claimAndRun());
            root.nanosPerIndex = rate;
        } finally {
            isStopped = true;
            for (Helper helper : forked) helper.dismissOrAwait();
            whole.writeBackStaged();
        }
        Object total = merge(before);
        whole.release();
        return total;
    }

    private void fork(List<Helper> forked) {
        root.hasForked = true;
        for (int k = Math.min(helpers, outcomes.length - 1); k > 0; k--) {
            Helper helper = new Helper(this);
            forked.add(helper);
            helper.fork();
        }
    }

    /** Gives false if there was nothing left to claim. */
    private boolean claimAndRun() {
        if (isStopped) return false;
        int first = next.getAndAdd(piecesPerClaim);
        for (int piece = first; piece < Math.min(first + piecesPerClaim, outcomes.length); piece++) {
            try {
                Call call = whole.piece(argumentsOf(piece));
                if (call.run()) outcomes[piece] = call.hasReturned() ? RETURNED : call;
                results[piece] = call.resultBits();
                if (outcomes[piece] == RETURNED) continue;
            } catch (RuntimeException | Error e) {
                outcomes[piece] = e;
            }
            isStopped = true;
            break;
        }
        return first < outcomes.length;
    }

    private @Nullable Object[] argumentsOf(int piece) {
        long from = RangeRoot.from(whole.arguments) + piece * pieceLength;
        return RangeRoot.part(whole.arguments, (int) from, (int)
                Math.min(from + pieceLength, RangeRoot.from(whole.arguments) + length));
    }

    private @Nullable Object merge(@Nullable Object before) throws Throwable {
        Object total = before;
        for (int piece = 0; piece < outcomes.length; piece++) {
            total = root.operation.combine(total, conclude(piece));
        }
        return total;
    }

    private @Nullable Object conclude(int piece) throws Throwable {
        Object outcome = outcomes[piece];
        if (outcome instanceof Throwable thrown) throw thrown;
        if (outcome instanceof Call left) return version.finish(left);
        return outcome == RETURNED ? whole.box(results[piece]) : new Invocation(site, argumentsOf(piece)).resume();
    }

    @SuppressWarnings("serial") // A task is never serialized.
    private static final class Helper extends RecursiveAction {
        private final ParallelCall job;
        private final AtomicBoolean isTaken = new AtomicBoolean();

        Helper(ParallelCall job) {
            this.job = job;
        }

        @Override
        protected void compute() {
            if (!isTaken.compareAndSet(false, true)) return;
            while (job.claimAndRun()) Thread.onSpinWait();
        }

        /** A busy pool must not hold the caller up. A helper that did start has less than one claim left to do. */
        void dismissOrAwait() {
            if (isTaken.compareAndSet(false, true)) {
                tryUnfork();
                return;
            }
            long start = System.nanoTime();
            while (!isDone() && System.nanoTime() - start < SPIN_NANOS) Thread.onSpinWait();
            quietlyJoin();
        }
    }
}
