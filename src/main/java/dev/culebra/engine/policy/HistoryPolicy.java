package dev.culebra.engine.policy;

import java.util.Arrays;

/**
 * Decides when a site gathers a history of its branches and is compiled again with it. That happens once the site has run
 * for long enough to repay it, and again, a few times at most, if its calls then become much slower, as when the data has
 * changed. A history that makes the site slower at once is dropped. Like {@link TieringPolicy}, this is only told times.
 */
public final class HistoryPolicy {
    /** What the site should do after a sample. */
    public enum Action {
        NONE,
        DROP_HISTORY
    }

    private enum Phase {
        OFF,
        WARMING,
        GATHERING,
        /** The first window with a new history is being measured. */
        CHECKING,
        TUNED,
        DONE
    }

    /** Copying methods and compiling again take some tens of milliseconds. */
    private static final long WARM_NANOS = 150_000_000;
    /** Short calls are slow until HotSpot has compiled their binder, and are so again after each new version. */
    private static final long SHORT_CALL_NANOS = 20_000;

    private static final int SHORT_CALL_PATIENCE = 10;
    /** So many runs of branches show a path that is taken once in a thousand iterations. */
    private static final long ENOUGH_BRANCHES = 20_000;

    private static final int MAX_HISTORIES = 4;

    private static final int WINDOW_SAMPLES = 31;
    private static final long WINDOW_NANOS = 100_000_000;
    private static final double WORSE_AT_ONCE = 1.05;
    private static final double WORSE_LATER = 1.6;
    /** A slowdown counts once it has lasted so many windows. */
    private static final int WORSE_WINDOWS = 8;

    private final int enoughCalls;
    private volatile Phase state = Phase.OFF;
    private volatile boolean isStopped;
    private volatile boolean isDemanded;
    private final double[] window = new double[WINDOW_SAMPLES];
    private int samples;
    private long windowNanos;
    private long ranNanos;
    private boolean hasShortCalls;
    /** The median time for a unit of work: before the latest history, and then with it. */
    private double rate;

    private int worseWindows;
    private int histories;
    private int gatheringCalls;

    /** A history is complete after so many calls, however few branches they run. */
    public HistoryPolicy(int enoughCalls) {
        this.enoughCalls = enoughCalls;
    }

    /** Starts to watch a site whose code has branches that a history would say something about. */
    public synchronized void start() {
        if (state == Phase.OFF) state = Phase.WARMING;
    }

    /** Gathers at once, because the code is too large to compile without a history. */
    public synchronized void demandHistory() {
        isDemanded = true;
        if (state == Phase.GATHERING) return;
        state = Phase.GATHERING;
        gatheringCalls = 0;
        rate = Double.POSITIVE_INFINITY;
    }

    /** Gives up on histories that are not needed, and gives whether that is news. */
    public boolean stop() {
        if (isStopped) return false;
        synchronized (this) {
            isStopped = true;
            if (!isDemanded) state = Phase.DONE;
            return !isDemanded;
        }
    }

    /** Tells whether the history is needed to compile at all. */
    public boolean isDemanded() {
        return isDemanded;
    }

    public boolean isGathering() {
        return state == Phase.GATHERING;
    }

    public static boolean isEnough(long branches) {
        return branches >= ENOUGH_BRANCHES;
    }

    /** Records a call that counted branches, of which so many have now run. Gives whether to compile with them. */
    public synchronized boolean gathered(long branches) {
        if (state != Phase.GATHERING || (!isEnough(branches) && ++gatheringCalls < enoughCalls)) return false;
        state = Phase.CHECKING;
        histories++;
        samples = 0;
        windowNanos = 0;
        return true;
    }

    /** Records a sample of the native route, which stands for so much running time. */
    public Action record(long work, long nanos, long represented) {
        return state == Phase.OFF || state == Phase.DONE ? Action.NONE : add(work, nanos, represented);
    }

    private synchronized Action add(long work, long nanos, long represented) {
        hasShortCalls |= nanos < SHORT_CALL_NANOS;
        ranNanos += Math.min(represented, Math.max(nanos, 5 * TieringPolicy.SAMPLE_NANOS));
        windowNanos += represented;
        window[samples++] = (double) nanos / Math.max(work, 1);
        if (samples < WINDOW_SAMPLES && windowNanos < WINDOW_NANOS) return Action.NONE;
        Arrays.sort(window, 0, samples);
        double median = window[samples / 2];
        samples = 0;
        windowNanos = 0;
        return endWindow(median);
    }

    private Action endWindow(double median) {
        if (state == Phase.WARMING && ranNanos >= (hasShortCalls ? SHORT_CALL_PATIENCE : 1) * WARM_NANOS)
            gather(median);
        else if (state == Phase.CHECKING) return check(median);
        else if (state == Phase.TUNED) {
            worseWindows = median > WORSE_LATER * rate ? worseWindows + 1 : 0;
            if (worseWindows == WORSE_WINDOWS) gather(median);
        }
        return Action.NONE;
    }

    /** New code is slow to call until HotSpot has compiled its binder, so it gets some windows to prove itself. */
    private Action check(double median) {
        if (median > WORSE_AT_ONCE * rate) {
            if (++worseWindows < WORSE_WINDOWS * WORSE_WINDOWS) return Action.NONE;
            state = Phase.DONE;
            return isDemanded ? Action.NONE : Action.DROP_HISTORY;
        }
        rate = median;
        worseWindows = 0;
        state = histories < MAX_HISTORIES ? Phase.TUNED : Phase.DONE;
        return Action.NONE;
    }

    private void gather(double median) {
        state = Phase.GATHERING;
        rate = median;
        worseWindows = 0;
        gatheringCalls = 0;
    }
}
