package dev.culebra.engine.formula;

import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.Ending;
import dev.culebra.runtime.Segments;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the rows, a strip at a time. Strips start at whole blocks and each has its own place for its outcome,
 * so neither their length nor the number of threads changes a result.
 */
abstract class ColumnScan implements Runnable {
    /** A strip this long makes the cost of starting it vanish. */
    private static final int LONG_STRIP = 16 * Ending.BLOCK;

    /** This many rows, times the weight, take about twice as long as waking a worker. */
    private static final long WORTH_SHARING = 1 << 19;

    private static final int STRIPS_PER_THREAD = 8;

    /** Says how the loops get at a column. */
    enum Use {
        NONE,
        IN_PLACE,
        COPIED
    }

    /** What a call gives to each of its scans. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Table(ColumnData[] columns, int rows, Options options, boolean isParallel) {
        /** Native code would kill the JVM if it touched a mapped file that has been truncated, where Java only throws. */
        boolean mustCopy(ColumnData column) {
            return !column.isPlain()
                    || (column.memory.isNative()
                            && !options.trustsMappedFiles()
                            && !options.isOff()
                            && Segments.isMapped(column.memory, null));
        }
    }

    final ColumnData[] columns;
    final Use[] uses;
    final int rows;
    final int stripRows;
    final int strips;

    private final int helpers;
    private final AtomicInteger next = new AtomicInteger();

    // Of all the strips that failed, these are about the first.
    private @Nullable Throwable failure;
    private int failedStrip = Integer.MAX_VALUE;

    /** {@code hasBuffer} says whether the subclass keeps a strip's outcome in a buffer, which should fit a cache. */
    ColumnScan(Table table, boolean hasBuffer, StripJob... jobs) {
        columns = table.columns;
        rows = table.rows;
        uses = new Use[columns.length];
        boolean isShort = hasBuffer || jobs.length > 1;
        long work = 0;
        for (StripJob job : jobs) {
            isShort |= job.isBuffered();
            work += rows * job.loop.layout.tape.weight;
        }
        for (int k = 0; k < columns.length; k++) {
            boolean isRead = false;
            for (StripJob job : jobs) isRead |= job.loop.layout.hasSlot(k);
            uses[k] = !isRead ? Use.NONE : table.mustCopy(columns[k]) ? Use.COPIED : Use.IN_PLACE;
            isShort |= uses[k] == Use.COPIED;
        }
        int threads = table.isParallel && work >= WORTH_SHARING && !Baseline.isOn() ? threadsInPool() : 1;
        int share = threads == 1 ? LONG_STRIP : rows / (threads * STRIPS_PER_THREAD) & -Ending.BLOCK;
        stripRows = isShort ? Ending.BLOCK : Math.clamp(share, Ending.BLOCK, LONG_STRIP);
        strips = Math.ceilDiv(rows, stripRows);
        helpers = Math.min(threads, strips) - 1;
    }

    /** The caller counts as a thread of its own pool, and comes on top of the common one. */
    private static int threadsInPool() {
        ForkJoinPool pool = ForkJoinTask.getPool();
        return pool != null ? pool.getParallelism() : ForkJoinPool.getCommonPoolParallelism() + 1;
    }

    abstract void process(Strip strip);

    /** Processes every strip, or throws what the first that fails has thrown. No helper outlasts the call. */
    final void complete() {
        ForkJoinTask<?>[] tasks = new ForkJoinTask<?>[Math.max(0, helpers)];
        try {
            for (int k = 0; k < tasks.length; k++)
                tasks[k] = ForkJoinTask.adapt(this).fork();
            run();
        } finally {
            for (int k = tasks.length - 1; k >= 0; k--)
                if (tasks[k] != null && !tasks[k].tryUnfork()) tasks[k].quietlyJoin();
        }
        if (failure instanceof RuntimeException exception) throw exception;
        if (failure instanceof Error error) throw error;
    }

    /** Claims strips in ascending order until none is left. */
    @Override
    public final void run() {
        Strip strip = null;
        for (int number = next.getAndIncrement(); number < strips; number = next.getAndIncrement()) {
            try {
                if (strip == null) strip = new Strip(this);
                strip.moveTo(number);
                process(strip);
            } catch (RuntimeException | Error e) {
                fail(number, e);
            }
        }
    }

    private synchronized void fail(int number, Throwable thrown) {
        next.set(strips);
        if (number > failedStrip) return;
        failedStrip = number;
        failure = thrown;
    }
}
