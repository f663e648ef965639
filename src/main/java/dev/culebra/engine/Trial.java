package dev.culebra.engine;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds out whether a version loses to plain Java, by timing both on the site's real calls.
 *
 * <p>A <em>heat</em> is a batch of native calls and then a batch in Java. Java scores for a clear win and loses three
 * points otherwise, so that noise cannot add up. While it has points the next heat follows at once, and with enough the
 * version is given up. With none, the version <em>rests</em>: its calls run unwatched, and only count their work down.
 * The rests are long enough for the heats to cost a few percent, and for HotSpot to compile the Java side meanwhile.
 * After some rests the trial is over.
 *
 * <p>A kernel whose results might change in Java, through {@code Math.exp} and its kin, and one that has no loop, is
 * tried only once {@link Overhead} suspects it.
 */
final class Trial {
    private static final long NATIVE_BATCH_NANOS = 100_000;
    private static final long JAVA_BATCH_NANOS = 1_000_000;

    private static final double RATIO_TO_WIN = 1.2;
    /** A short call is never given up for its fixed cost, which is far higher until HotSpot has compiled the binder. */
    private static final long NANOS_PER_CALL_TO_WIN = 250;

    private static final int POINTS_TO_WIN = 12;
    private static final int POINTS_PER_LOSS = 3;

    private static final int RESTS = 12;
    private static final double FIRST_REST_NANOS = 15_000_000;
    private static final double SUSPECTS_FIRST_REST_NANOS = 3_000_000;
    private static final double REST_GROWTH = 1.25;
    /** A call cannot be cut short, so long calls need long rests. */
    private static final int JAVA_CALLS_PER_REST = 10;
    /** Until Java has run, it is taken to be so much slower. */
    private static final int ASSUMED_RATIO = 5;

    private final Version version;

    // Hot calls use these two without a lock. A lost update only lengthens a rest.
    private boolean isOpen;
    private long workLeft;

    private volatile boolean isJavasTurn;
    private volatile double nativeRate = Double.POSITIVE_INFINITY;
    private String suspicion = "";
    private double javaRate;
    private int points;
    private int rests;
    private long restWork;
    private double restedNanos;
    private long batchCalls;
    private long batchWork;
    private long batchNanos;

    Trial(Version version) {
        this.version = version;
        Compilation compilation = version.kernel.compilation;
        this.isOpen = compilation != null
                && Overhead.isWatchedUnder(version.site.options)
                && repeatsWithoutMath(compilation.passes.source);
    }

    private static boolean repeatsWithoutMath(Program program) {
        for (Function function : program.functions) {
            if (function.isPure && function != program.entry()) return false;
        }
        return program.functions.size() > 1 || !program.entry().loops().isEmpty();
    }

    /** Whether a call is to be timed. If not, it counts towards the end of the rest. */
    boolean isDue(long work) {
        if (!isOpen) return false;
        if (work >= workLeft) return true;
        workLeft -= work;
        return false;
    }

    /** How much of a call that is due to take first: what remains of the rest, or enough for a batch. */
    long nextWork() {
        return Math.max(workLeft - 1, (long) (2 * NATIVE_BATCH_NANOS / nativeRate));
    }

    boolean isJavasTurn() {
        return isJavasTurn;
    }

    /** Starts again with short rests, whatever kind of kernel it is. */
    synchronized void suspect(String why) {
        suspicion = why;
        rests = 0;
        restWork = workLeft = 0;
        isOpen = true;
    }

    /** A kernel that uses several cores is not to be judged by one. */
    void dismiss() {
        if (isOpen) isOpen = false;
    }

    void record(boolean inJava, long work, long nanos) {
        if (!isLostWith(inJava, work, nanos)) return;
        String why = suspicion.isEmpty() ? "." : ": " + suspicion;
        version.site.giveUp(version, version.kernel.name + " was slower than plain Java" + why);
    }

    private synchronized boolean isLostWith(boolean inJava, long work, long nanos) {
        if (!isOpen || inJava != isJavasTurn) return false;
        batchCalls++;
        batchWork += Math.max(work, 1);
        batchNanos += nanos;
        if (!inJava) restWork -= workLeft;
        workLeft = 0;
        if (batchNanos < (inJava ? JAVA_BATCH_NANOS : NATIVE_BATCH_NANOS)) return false;
        if (inJava) endJavaBatch();
        else endNativeBatch();
        batchCalls = batchWork = batchNanos = 0;
        return points == POINTS_TO_WIN;
    }

    private void endNativeBatch() {
        nativeRate = (double) batchNanos / batchWork;
        restedNanos += restWork * nativeRate;
        double needed =
                Math.pow(REST_GROWTH, rests) * (suspicion.isEmpty() ? FIRST_REST_NANOS : SUSPECTS_FIRST_REST_NANOS);
        double javaCall =
                javaRate > 0 ? javaRate * batchWork / batchCalls : (double) ASSUMED_RATIO * batchNanos / batchCalls;
        if (suspicion.isEmpty()) needed = Math.max(needed, JAVA_CALLS_PER_REST * javaCall);
        isJavasTurn = points > 0 || restedNanos >= needed;
        // Early rates are unsure, so a rest goes in stretches that at most quadruple.
        long stretch = Math.min((long) ((needed - restedNanos) / nativeRate), 4 * (restWork + batchWork));
        restFor(isJavasTurn ? 0 : Math.max(stretch, 2 * batchWork));
    }

    private void endJavaBatch() {
        javaRate = (double) batchNanos / batchWork;
        double nativeNanos = nativeRate * batchWork;
        long allowance = suspicion.isEmpty() ? NANOS_PER_CALL_TO_WIN * batchCalls : 0;
        boolean hasWon = RATIO_TO_WIN * batchNanos + allowance < nativeNanos;
        points = hasWon ? points + 1 : Math.max(0, points - POINTS_PER_LOSS);
        isJavasTurn = false;
        restedNanos = 0;
        isOpen = points < POINTS_TO_WIN && (points > 0 || ++rests < RESTS);
        // Letting a few calls pass keeps the two sides from falling into step with a pattern in the calls.
        restFor(ThreadLocalRandom.current().nextInt(4) * batchWork / batchCalls);
    }

    private void restFor(long work) {
        restWork = workLeft = work;
    }
}
