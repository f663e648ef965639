package dev.culebra.engine.site;

import dev.culebra.binding.Departure;
import dev.culebra.binding.Exit;
import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.MethodBody;
import dev.culebra.resume.Reentry;
import dev.culebra.staging.StagingMeter;
import org.jspecify.annotations.Nullable;

/**
 * The way back into native code at one loop's header. The loop is the root of a site of its own, whose arguments are the
 * live locals. So it is bound afresh each time, and sees whatever Java has changed.
 *
 * <p>Java keeps a loop until it has run for long enough to repay a compile, and for ever longer stretches while it is too
 * short to repay an entry. Threads share the counts without locks, since they only affect speed.
 */
final class LoopSite implements Reentry {
    /** The JVM's limit on a method's parameters leaves room for so many, of any type. */
    private static final int MAX_LOCALS = 100;

    private static final int FIRST_BUDGET = 64;
    private static final int MAX_BUDGET = 4096;
    /** A stay in native code that is shorter than this has gained less than it took to enter and leave. */
    private static final long SHORT_STAY_NANOS = 300;
    /** One entry in so many is timed. */
    private static final int TIMED_ENTRIES = 4;

    /** After a stay that was mostly staging, Java runs for so many times as long as that took. */
    private static final int REST_PER_STAGING = 16;

    private final Site parent;
    private final ResumePoint header;
    /** The locals that are live, in order. */
    private final int[] locals;
    /** The local that counts the iterations of an innermost loop, or -1. */
    private final int counter;

    private volatile @Nullable Site site;
    private int budget = FIRST_BUDGET;
    private long passes;
    private int entries;
    private int lastCount;
    /** How many headers Java passes before each entry. */
    private int stretch;

    private boolean hasRunStretch;

    /** While this is set, Java keeps the loop until a time by {@link System#nanoTime}. */
    private boolean isResting;

    private long restEnd;

    LoopSite(Site parent, ResumePoint header) {
        this.parent = parent;
        this.header = header;
        this.locals = header.liveLocals();
        MethodBody method = header.method();
        int place = method.placeOf(header.index());
        this.counter = method.isCounted(place) && method.isInnermost(place) ? method.code[header.index()].operand : -1;
    }

    /** Gives null until the loop has been warm enough to compile. */
    @Nullable
    Site site() {
        return site;
    }

    @Override
    public int budget() {
        return budget;
    }

    @Override
    public @Nullable Departure enter(@Nullable Object[] places) throws Throwable {
        Site own = site;
        if (own == null) own = siteOnceWarm();
        if (own == null) return null;
        if (isResting) {
            isResting = System.nanoTime() - restEnd < 0;
            budget = isResting ? Math.min(2 * budget, MAX_BUDGET) : FIRST_BUDGET;
            if (isResting) return null;
        }
        hasRunStretch = stretch > 0 && !hasRunStretch;
        if (hasRunStretch) {
            budget = stretch;
            return null;
        }
        @Nullable Object[] arguments = new Object[locals.length];
        for (int k = 0; k < arguments.length; k++) arguments[k] = places[locals[k]];

        boolean isTimed = ++entries % TIMED_ENTRIES == 0 && parent.isAdaptive() && own.selector.isHot();
        long start = isTimed ? parent.options.tuning().now() : 0;
        Departure departure = parent.isAdaptive() && own.selector.copies()
                ? callStaging(own, arguments)
                : (Departure) own.callFast(arguments);
        if (departure == null) budget = Math.min(2 * Math.max(budget, FIRST_BUDGET), MAX_BUDGET);
        else if (isTimed) noteStay(departure, parent.options.tuning().now() - start);
        if (departure != null && parent.isAdaptive()) parent.java.meter.noteEntry(isClose(places));
        return departure;
    }

    /** Enters a loop that copies its data, and has Java keep it for a while if the copy took most of the stay. */
    private @Nullable Departure callStaging(Site own, @Nullable Object[] arguments) throws Throwable {
        long stagedBefore = StagingMeter.nanos();
        long start = System.nanoTime();
        Departure departure = (Departure) own.callFast(arguments);
        long end = System.nanoTime();
        long staging = StagingMeter.nanos() - stagedBefore;
        isResting = StagingMeter.dominates(staging, end - start);
        restEnd = end + REST_PER_STAGING * staging;
        return departure;
    }

    private boolean isClose(@Nullable Object[] places) {
        if (counter < 0 || !(places[counter] instanceof Integer now)) return false;
        long distance = Math.abs((long) now - lastCount);
        lastCount = now;
        return distance > 0 && distance < Invocation.CLOSE_ITERATIONS;
    }

    private void noteStay(Departure departure, long nanos) {
        boolean isShortLoop = nanos < SHORT_STAY_NANOS && departure.reason() == Exit.Reason.LOOP_END;
        stretch = isShortLoop ? Math.min(2 * stretch + 1, MAX_BUDGET) : stretch / 2;
        if (departure.reason() == Exit.Reason.LOOP_END) parent.java.meter.noteLoop(nanos);
    }

    private synchronized @Nullable Site siteOnceWarm() {
        if (site != null) return site;
        budget = locals.length > MAX_LOCALS ? MAX_BUDGET : FIRST_BUDGET;
        if (locals.length > MAX_LOCALS) return null;
        passes += FIRST_BUDGET;
        // Under fastMath, the first call must share its work with Java just as the later ones will.
        if (parent.options.fastMath() || passes > 2L * parent.options.tuning().hotCalls())
            site = new Site(new ReentryRoot(header), parent);
        return site;
    }
}
