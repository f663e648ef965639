package dev.culebra.engine.policy;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Decides, for one site, between native code and plain Java. It is a state machine that is told what happened and how
 * long it took by the engine's {@link Tuning#clock}, and so has no other contact with time.
 *
 * <pre>
 *              a version may lose          rest is over                  batch is full
 *   UNTIMED  ---------------------> RESTING ----------> TIMING_CHAMPION --------------> TIMING_CHALLENGER
 *                                      ^                                                        |
 *                                      +------------ the heat is scored ------------------------+
 *   any state --- Java would change Math's bits ---> SETTLED
 * </pre>
 *
 * <p>One {@link Route} is the <em>champion</em>, and takes the calls. In a <em>heat</em>, a batch of real calls is timed
 * on each route. The challenger scores for a clear win and loses more otherwise, so that noise cannot add up; with
 * enough points the two change places. The rest before the next heat is many times what the last one cost, and heats
 * never end, since HotSpot needs time to compile the Java side and since data changes.
 */
public final class TieringPolicy {
    private enum State {
        UNTIMED,
        RESTING,
        TIMING_CHAMPION,
        TIMING_CHALLENGER,
        SETTLED
    }

    /** Outside a heat, about one call is looked at for each so much running time. */
    static final long SAMPLE_NANOS = 200_000;
    /** This bounds how long it takes to notice that calls have become slow. */
    private static final long MAX_CALLS_PER_SAMPLE = 8192;

    private static final long BATCH_NANOS = 500_000;
    private static final int BATCH_CALLS = 256;
    /** About what timing a call adds to it. */
    private static final long TIMING_NANOS = 100;

    private static final double RATIO_TO_WIN = 1.06;
    /** Native code may take this much longer for each call, since entering it has a fixed cost. */
    private static final double ALLOWANCE_NANOS = 16;

    private static final int POINTS_TO_WIN = 12;
    private static final int POINTS_PER_LOSS = 2;

    private static final double FIRST_REST_NANOS = 15_000_000;
    private static final double WARM_UP_REST_NANOS = 500_000_000;
    /** A rest is so many times as long as the time that the last heat lost. The factor grows from one to the other. */
    private static final double FIRST_REST_FACTOR = 25;

    private static final double LAST_REST_FACTOR = 400;
    private static final double REST_GROWTH = 1.2;
    /** A rest passes so many times as fast while the champion seems to be losing. */
    private static final double HASTE = 16;
    /** Until it has run, the challenger is taken to be so much slower than the champion. */
    private static final double ASSUMED_RATIO = 5;

    private static final long JAVA_WARM_UP_NANOS = 25_000_000;

    /** The calls timed so far in one half of a heat. */
    private static final class Batch {
        long calls;
        long work;
        long nanos;

        double rate() {
            return (double) nanos / work;
        }
    }

    // Hot calls read these without the lock. A stale value only moves a sample.
    private State state;
    private Route champion = Route.NATIVE;
    /** Zero while no call needs to be looked at. */
    private long workPerSample;

    private boolean keepsSampling;

    /** Nanoseconds for each unit of work, by route; 0 until it is known. */
    private final double[] rates = new double[2];

    private Batch batch = new Batch();
    private Batch championsBatch = new Batch();
    private int points;
    private double restFactor = FIRST_REST_FACTOR;
    private double restLeft = FIRST_REST_NANOS;
    private long lastCallNanos = Long.MAX_VALUE;
    private double nativeNanos;
    private long timedNativeCalls;
    private long timedJavaNanos;
    private boolean hasJustWaited;
    private boolean copies;
    private int reads;
    private double assumedRatio = ASSUMED_RATIO;

    /** A policy that is not {@code adaptive} always chooses native code. */
    public TieringPolicy(boolean adaptive) {
        state = adaptive ? State.UNTIMED : State.SETTLED;
    }

    public Route champion() {
        return champion;
    }

    /** Whether to time a call of so much work. It writes nothing that threads share. */
    public boolean isDue(long work) {
        long interval = workPerSample;
        return interval != 0 && ((ThreadLocalRandom.current().nextInt() >>> 8) * interval >>> 24) < work;
    }

    /** The route of the next call that is due. */
    public Route next() {
        return state == State.TIMING_CHALLENGER ? champion.other() : champion;
    }

    /** Whether a call that is due is one of a heat, rather than a sample that stands for many. */
    public boolean isInHeat() {
        return state == State.TIMING_CHAMPION || state == State.TIMING_CHALLENGER;
    }

    /** How many calls of so much work each one that is due stands for. */
    public double callsPerSample(long work) {
        return Math.max(1, (double) workPerSample / Math.max(work, 1));
    }

    /** How much of a long range to run before asking again: what remains of the rest, or enough for a batch. */
    public synchronized long portion() {
        if (state == State.UNTIMED || state == State.SETTLED) return Long.MAX_VALUE;
        double rate = rates[next().ordinal()];
        if (rate == 0) rate = ASSUMED_RATIO * rates[champion.ordinal()];
        return rate == 0 ? 1 : (long) (Math.max(BATCH_NANOS, state == State.RESTING ? restLeft : 0) / rate);
    }

    /** Whether the site has stopped asking which route is faster. */
    public boolean isSettled() {
        return state == State.SETTLED;
    }

    /** Starts the heats, because the site has a version that might lose to Java. */
    public void startTiming() {
        if (state != State.UNTIMED) return;
        synchronized (this) {
            if (state != State.UNTIMED) return;
            state = State.RESTING;
            workPerSample = 1;
        }
    }

    /** Brings the first heat forward, since the site has code that may well be the slower side. */
    public synchronized void expectCloseRace() {
        assumedRatio = 0.5;
    }

    /** Allows native code more while it warms up, since its calls copy data in Java that HotSpot has yet to compile. */
    public synchronized void expectCopies() {
        copies = true;
    }

    /** Allows native code more while it warms up, since a binder with many reads is slow until C2 has compiled it. */
    public synchronized void expectReads(int count) {
        reads = Math.max(reads, Math.min(count, 100));
    }

    /** Makes Java the champion before any heat, and gives whether it could. */
    public synchronized boolean startWithJava() {
        if (state == State.SETTLED) return false;
        startTiming();
        crown(Route.JAVA);
        return true;
    }

    /** Ends the heats for good if native code is the champion. */
    public void settle() {
        if (state == State.SETTLED) return;
        synchronized (this) {
            if (champion != Route.NATIVE) return;
            state = State.SETTLED;
            workPerSample = keepsSampling ? 1 : 0;
        }
    }

    /** Ends the heats for good, with native code as the champion. */
    public synchronized void settleOnNative() {
        crown(Route.NATIVE);
        settle();
    }

    /** Puts off the next heat, because a call has run as Java to earn a compile and says nothing about native code. */
    public void postpone() {
        if (champion != Route.NATIVE || state == State.UNTIMED || state == State.SETTLED) return;
        synchronized (this) {
            if (champion != Route.NATIVE || state == State.SETTLED) return;
            rest(FIRST_REST_NANOS);
            hasJustWaited = true;
        }
    }

    private void rest(double atLeastNanos) {
        state = State.RESTING;
        batch = new Batch();
        points = 0;
        restLeft = Math.max(restLeft, atLeastNanos);
    }

    /** Gives native code its time to warm up again, since a version that was hot has been replaced. */
    public synchronized void restartWarmUp() {
        nativeNanos = 0;
        timedNativeCalls = 0;
        if (champion != Route.NATIVE || state == State.UNTIMED || state == State.SETTLED) return;
        rest(WARM_UP_REST_NANOS);
    }

    /** Keeps samples coming in any state, for the calls that wait for a version or for a history. */
    public synchronized void keepSampling() {
        keepsSampling = true;
        workPerSample = Math.max(workPerSample, 1);
    }

    /** Records a call that was due. Gives whether the champion has changed. */
    public synchronized boolean record(Route route, long work, long nanos) {
        if (route != next()) return false;
        long units = Math.max(work, 1);
        long time = Math.max(nanos, 1);
        double represented = time * callsPerSample(units);
        // One slow sample must not use up the time that native code has to warm up.
        if (route == Route.NATIVE) nativeNanos += Math.min(represented, (double) Math.max(time, SAMPLE_NANOS));
        if (isInHeat()) return addToBatch(route, units, time);

        rates[route.ordinal()] = (double) time / units;
        // A champion that has become far slower than the challenger was cannot afford a long rest.
        double challengersRate = rates[route.other().ordinal()];
        boolean looksBeaten = challengersRate > 0 && time > 2 * challengersRate * units + allowancePerCall();
        if (!hasJustWaited) restLeft -= looksBeaten ? HASTE * represented : represented;
        hasJustWaited = false;
        if (state == State.RESTING && restLeft <= 0 && hasRestedForFirstHeat(time)) {
            state = State.TIMING_CHAMPION;
            workPerSample = 1;
        } else if (state == State.RESTING || keepsSampling) {
            workPerSample =
                    Math.clamp(SAMPLE_NANOS * units / time, 1, Math.min(MAX_CALLS_PER_SAMPLE * units, 1L << 38));
        }
        return false;
    }

    /** A call cannot be cut short, so one that is long must be repeated often before the challenger gets its first. */
    private boolean hasRestedForFirstHeat(long callNanos) {
        // One sample alone may have met a pause, or be a part of a range that was cut to last the whole rest.
        long shorter = Math.min(callNanos, lastCallNanos);
        lastCallNanos = callNanos;
        boolean isFirst = rates[champion.other().ordinal()] == 0;
        return !isFirst || FIRST_REST_NANOS - restLeft >= 10 * assumedRatio * shorter;
    }

    private boolean addToBatch(Route route, long work, long nanos) {
        batch.calls++;
        batch.work += work;
        batch.nanos += nanos;
        if (route == Route.NATIVE) timedNativeCalls++;
        else timedJavaNanos += nanos;
        if (batch.nanos < BATCH_NANOS && batch.calls < BATCH_CALLS) return false;
        Batch full = batch;
        batch = new Batch();
        rates[route.ordinal()] = full.rate();
        if (state == State.TIMING_CHALLENGER) return score(championsBatch, full);
        championsBatch = full;
        state = State.TIMING_CHALLENGER;
        return false;
    }

    private boolean score(Batch ofChampion, Batch ofChallenger) {
        double expected = ofChampion.rate() * ofChallenger.work;
        double allowance = champion == Route.NATIVE ? allowancePerCall() * ofChallenger.calls : 0;
        // Once it has lost, native code runs too seldom for its copies ever to become fast.
        if (champion == Route.NATIVE && copies)
            allowance += 8 * Math.pow(0.5, nativeNanos / 70_000_000) * ofChallenger.nanos;
        double handicapped = RATIO_TO_WIN * ofChallenger.nanos + allowance;
        if (handicapped < expected) points += 2 * handicapped < expected ? 2 : 1;
        else points = Math.max(0, points - POINTS_PER_LOSS);

        state = State.RESTING;
        if (points >= POINTS_TO_WIN) {
            crown(champion.other());
            return true;
        }
        if (points > 0) {
            // Letting a few calls pass keeps the routes from falling into step with a pattern in the calls.
            restLeft = ThreadLocalRandom.current().nextInt(4) * (double) ofChampion.nanos / ofChampion.calls;
            return false;
        }
        double lost = Math.max(ofChallenger.nanos - expected, 0.05 * ofChallenger.nanos);
        restLeft = restFactor * (lost + TIMING_NANOS * (ofChampion.calls + ofChallenger.calls));
        // A heat that only the allowance has won settles nothing.
        boolean isClear = RATIO_TO_WIN * ofChallenger.nanos >= expected;
        // Nor does a near miss of Java's, which runs only in heats and so may not have reached C2 yet.
        if (champion == Route.NATIVE && timedJavaNanos < JAVA_WARM_UP_NANOS && ofChallenger.nanos < 3 * expected) {
            restLeft /= 4;
            isClear = false;
        }
        restFactor =
                Math.clamp(isClear ? restFactor * REST_GROWTH : restFactor / 2, FIRST_REST_FACTOR, LAST_REST_FACTOR);
        return false;
    }

    /** Binding is far slower until HotSpot has compiled it, first with C1 and then with C2, which takes both time and calls. */
    private double allowancePerCall() {
        double forTime =
                20_000 * Math.pow(0.5, nativeNanos / 25_000_000) + 800 * Math.pow(0.5, nativeNanos / 200_000_000);
        double forCalls = 500 * Math.max(0, 1 - timedNativeCalls / 16_000.0);
        double forReads = 100 * reads * Math.pow(0.5, nativeNanos / 330_000_000);
        return ALLOWANCE_NANOS + forTime + forCalls + forReads;
    }

    private void crown(Route winner) {
        champion = winner;
        points = 0;
        restFactor = FIRST_REST_FACTOR;
        restLeft = FIRST_REST_NANOS;
    }
}
