package dev.culebra.engine.site;

import dev.culebra.binding.Departure;
import dev.culebra.binding.Exit;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.policy.HistoryPolicy;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.Waitlist.Candidate;
import dev.culebra.resume.MethodCopies.Mode;
import dev.culebra.staging.StagingMeter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes one call along a site's native route to its end, a step at a time. A step selects a version, and then runs its
 * code, or runs Java because the version has none yet. A range may take many steps, since Java deals with the iterations
 * that native code leaves, and its arguments are moved on after each.
 */
public final class Invocation {
    /** A step's result when the arguments now describe what remains of the call. */
    private static final Object MORE = new Object();
    /** A range that waits for a version is cut into parts of this length, so that it can pay for a compile on the way. */
    private static final long WAITING_PART = 4096;
    /** Looking for a version is a large part of a shorter call that waits, so that one stays in the race. */
    private static final long LONG_WAIT_NANOS = 20_000;
    /** Leaving an iteration costs about what native code gains in this many. */
    static final long CLOSE_ITERATIONS = 64;
    /** After so many close exits in a row, Java runs ever longer stretches. */
    private static final int CLOSE_EXITS = 16;

    private static final int MAX_STRETCH = 1 << 16;

    private final Site site;
    private final Root root;
    private final JavaSide java;
    private final @Nullable Object[] arguments;
    /** How many calls this one stands for on the waitlist. */
    private final double weight;
    /** Once a call has had effects, even a strict engine must see it through. */
    private boolean hasBegun;

    private int closeExits;
    private long markTime;
    private long markStaged = -1;
    private long nextPart = 1;

    public Invocation(Site site, @Nullable Object[] arguments) {
        this(site, arguments, 1);
    }

    Invocation(Site site, @Nullable Object[] arguments, double weight) {
        this.site = site;
        this.root = site.root;
        this.java = site.java;
        this.arguments = arguments;
        this.weight = weight;
    }

    /** Makes the call, and gives its boxed result. */
    @Nullable
    Object proceed() throws Throwable {
        return rest(MORE);
    }

    /** Makes a later part of a call that has had effects. */
    public @Nullable Object resume() throws Throwable {
        hasBegun = true;
        return proceed();
    }

    /** Makes the call, whose version has just been selected. */
    @Nullable
    Object proceedFrom(Match match) throws Throwable {
        return rest(step(match));
    }

    /** Makes the call, of which the start counts branches for the site's history. */
    @Nullable
    Object gatherAndProceed() throws Throwable {
        return rest(gather());
    }

    /** Ends a call whose native code has left. */
    public @Nullable Object finish(Version version, Call left) throws Throwable {
        return rest(conclude(version, left));
    }

    private @Nullable Object rest(@Nullable Object first) throws Throwable {
        Object result = first;
        while (result == MORE) result = step(site.selector.select(arguments));
        if (!site.isReentry()) endCall();
        return result;
    }

    private @Nullable Object step(Match match) throws Throwable {
        Version version = match.version();
        Call call = match.call();
        if (!match.isHit()) return call.failedAssumption() == null ? MORE : waitForVersion(match);
        if (version.kernel.isAwaited()) return waitForCompiler(version);
        version.touch();
        if (version.awaited != null) return waitForClass(version, version.awaited);
        if (version.needsHistory) return waitForHistory(version);
        int hotCalls = site.options.tuning().hotCalls();
        if (version.coldCalls < hotCalls && ++version.coldCalls == hotCalls) site.selector.relink();

        if (!version.hasCode()) return fallBack(version.kernel, version.runsInCopies);
        if (!call.obstacle().isEmpty()) {
            site.policy.startTiming();
            return fallBack(version.obstructedBy(call.obstacle()), true);
        }
        site.observe(version.kernel, arguments);
        if (call.run()) return conclude(version, call);
        return fallBack(version.obstructedBy("cannot run: there is no memory to map for its stack"), true);
    }

    // Calls that Java takes

    private @Nullable Object fallBack(Kernel kernel, boolean mayUseCopies) throws Throwable {
        if (site.isReentry()) return null;
        site.observe(kernel, arguments);
        if (!site.options.isOff()) {
            if (site.options.strict() && !hasBegun) throw kernel.exception(site.options);
            if (!(kernel.failure() instanceof StackOverflowError)) site.warnOnce(kernel);
        }
        return mayUseCopies ? java.run(arguments) : root.runInJava(arguments);
    }

    private @Nullable Object waitForVersion(Match miss) throws Throwable {
        if (site.isReentry()) return null;
        Candidate candidate = site.selector.candidateFor(miss);
        site.observe(candidate.kernel, arguments);
        site.noteWait();
        long start = site.options.tuning().now();
        try {
            return runPart(WAITING_PART, null, null);
        } finally {
            long nanos = site.options.tuning().now() - start;
            site.waitlist.credit(candidate, nanos, weight);
            if (nanos >= LONG_WAIT_NANOS) site.policy.postpone();
        }
    }

    /** The background thread is at work. A range looks again after each part, and so changes over in mid-call. */
    private @Nullable Object waitForCompiler(Version request) throws Throwable {
        if (site.isReentry()) return null;
        site.observe(request.kernel, arguments);
        site.policy.postpone();
        long part = Math.max(WAITING_PART, nextPart);
        nextPart = Math.min(2 * part, MAX_STRETCH);
        return runPart(part, null, null);
    }

    /** No way through the kernel is native until a class has been initialised, which Java does when it gets there. */
    private @Nullable Object waitForClass(Version version, Class<?> awaited) throws Throwable {
        if (Objects.requireNonNull(version.kernel.refusal()).isDue()) Initialisers.initialise(awaited);
        if (Initialisers.isReady(awaited) && site.selector.discard(version)) return MORE;
        if (site.isReentry()) return null;

        java.math.noteUnseenCopies();
        site.observe(version.kernel, arguments);
        // The first iteration mostly initialises the class, and looking again costs about a microsecond.
        long part = nextPart;
        nextPart = Math.max(WAITING_PART, 2 * part);
        Object result = runPart(part, root instanceof LoopRoot ? null : Mode.RESUMING, version.kernel.refusal());
        // A report should show what the next call will run.
        if (result != MORE && Observation.isOn() && Initialisers.isReady(awaited) && site.selector.discard(version)) {
            var _ = site.selector.select(arguments);
        }
        return result;
    }

    /** The kernel is too large as a whole, so the paths that run are found first. */
    private @Nullable Object waitForHistory(Version version) throws Throwable {
        if (java.usesHistory && site.selector.discard(version)) return MORE;
        java.tuning.demandHistory();
        java.math.noteUnseenCopies();
        site.observe(version.kernel, arguments);
        return gather();
    }

    /** Counts branches in a whole call, or in a range until there are enough. */
    private @Nullable Object gather() throws Throwable {
        Mode mode = root instanceof LoopRoot ? Mode.COUNTING : Mode.EXPLORING;
        Object result = MORE;
        java.gatheringSince = site.options.tuning().now();
        try {
            for (long part = 1; result == MORE && !HistoryPolicy.isEnough(java.history.total()); part *= 2) {
                result = runPart(part, mode, null);
            }
            return result;
        } finally {
            if (java.tuning.gathered(java.history.total())) site.useHistory(true);
        }
    }

    /**
     * Runs the start of a long range as Java, and any other call whole.
     *
     * @param mode that of the copies to run in; with none, they are used only where the cause or the site's Math asks
     */
    private @Nullable Object runPart(long work, @Nullable Mode mode, @Nullable Refusal cause) throws Throwable {
        @Nullable Object[] head = root instanceof LoopRoot loop ? loop.head(arguments, work) : null;
        @Nullable Object[] part = head != null ? head : arguments;
        Object result = mode != null ? java.runInCopies(mode, part) : java.run(part, cause);
        if (head == null) return result;
        hasBegun = true;
        ((LoopRoot) root).skip(arguments, head, result);
        return MORE;
    }

    // Exits

    private @Nullable Object conclude(Version version, Call left) throws Throwable {
        Exit exit = left.exit();
        if (exit == null && !left.isVoid()) {
            version.kernel.noteProgress();
            return left.conclude();
        }
        site.policy.startTiming();
        if (exit != null) version.noteExit(left.exitNumber(), exit);
        Refusal cause = exit == null ? null : exit.cause();
        if (left.isVoid()) {
            if (cause != null) version.kernel.noteRedo();
            left.release();
            return site.isReentry() ? null : java.run(arguments, cause);
        }
        if (exit instanceof Exit.NextStrip) return nextStrip(version, left);
        if (exit instanceof Exit.Redo) return leaveIteration(version, left, null, cause);
        if (!(exit instanceof Exit.Resume resume)) return left.conclude();

        left.writeBack();
        Departure departure = left.departure(resume);
        if (site.isReentry()) return departure;
        if (resume.isInIteration()) return leaveIteration(version, left, departure, cause);
        if (cause != null && !version.repeats()) version.kernel.noteRedo();
        try {
            return root.resultOf(java.finish(departure));
        } finally {
            version.dropIfOutgrown(left.exitNumber(), exit);
        }
    }

    /** A call that Java had to finish by itself is all the evidence that the race needs. */
    private void endCall() {
        boolean hasThrashed = java.meter.isThrashing();
        java.meter.noteEndOfCall();
        Version version = hasThrashed ? site.selector.lastUsed() : null;
        if (version != null && site.policy.champion() == Route.NATIVE && site.policy.startWithJava()) {
            site.announceChampion(version, " was");
        }
    }

    private Object nextStrip(Version version, Call left) throws Throwable {
        hasBegun = true;
        version.kernel.noteProgress();
        left.writeBack();
        left.release();
        ((LoopRoot) root).moveToIteration(left);
        return MORE;
    }

    /** Lets Java redo an iteration of a range, or finish it from a departure. */
    private @Nullable Object leaveIteration(
            Version version, Call left, @Nullable Departure departure, @Nullable Refusal cause) throws Throwable {
        LoopRoot loop = (LoopRoot) root;
        hasBegun = true;
        long done = loop.iterationsBefore(left);
        if (done > 0) version.kernel.noteProgress();
        if (cause != null && departure == null) version.kernel.noteRedo();
        if (departure == null) {
            left.writeBack();
            left.release();
            loop.redo(left, java, cause);
        } else {
            loop.complete(left, java.finish(departure), java, cause);
        }
        version.dropIfOutgrown(left.exitNumber(), Objects.requireNonNull(left.exit()));
        if (root.work(arguments) == 0) return loop.result(arguments);

        boolean isClose =
                done < CLOSE_ITERATIONS && site.isAdaptive() && !version.hidesMath() && !version.hasInnerLoop();
        boolean mostlyStages = site.isAdaptive() && !version.hidesMath() && version.copies() && hasMostlyStaged();
        // Such a stay costs far more than a close exit, so the stretches start sooner and grow faster.
        closeExits = mostlyStages ? Math.max(CLOSE_EXITS, closeExits) + 3 : isClose ? closeExits + 1 : 0;
        if (closeExits < CLOSE_EXITS) return MORE;
        Object result =
                runPart(Math.min(MAX_STRETCH, CLOSE_ITERATIONS << Math.min(closeExits - CLOSE_EXITS, 16)), null, cause);
        if (mostlyStages) markTime = System.nanoTime();
        return result;
    }

    /** Tells whether staging has taken most of the time since this was last asked. */
    private boolean hasMostlyStaged() {
        long now = System.nanoTime();
        long staged = StagingMeter.nanos();
        boolean isMost = markStaged >= 0 && StagingMeter.dominates(staged - markStaged, now - markTime);
        markTime = now;
        markStaged = staged;
        return isMost;
    }
}
