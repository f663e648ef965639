package dev.culebra.engine.site;

import dev.culebra.binding.DueClass;
import dev.culebra.binding.Exit;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.policy.Waitlist.Candidate;
import dev.culebra.engine.trace.Trace;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes one call along a site's native route to its end, a step at a time. A step selects a version, and then runs its
 * code, or runs Java because the version has none yet. A range may take many steps, since Java redoes the iterations that
 * native code leaves, and its arguments are moved on after each.
 */
public final class Invocation {
    /** A step's result when the arguments now describe what remains of the call. */
    private static final Object MORE = new Object();
    /** A range that waits for a version is cut into parts of this length, so that it can pay for a compile on the way. */
    private static final long WAITING_PART = 4096;
    /** A redo costs about what native code gains in this many iterations. */
    private static final long CLOSE_ITERATIONS = 64;
    /** After so many close redos in a row, Java runs ever longer stretches. That depends on the data, never on time. */
    private static final int CLOSE_REDOS = 16;

    private static final int MAX_STRETCH = 1 << 16;

    private final Site site;
    private final Root root;
    private final @Nullable Object[] arguments;
    /** How many calls this one stands for on the waitlist. */
    private final double weight;
    /** Once a call has had effects, even a strict engine must see it through. */
    private boolean hasBegun;

    private int closeRedos;
    private long nextPart = 1;

    public Invocation(Site site, @Nullable Object[] arguments) {
        this(site, arguments, 1);
    }

    Invocation(Site site, @Nullable Object[] arguments, double weight) {
        this.site = site;
        this.root = site.root;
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

    /** Ends a call whose native code has left. */
    public @Nullable Object finish(Version version, Call left) throws Throwable {
        return rest(conclude(version, left));
    }

    private @Nullable Object rest(@Nullable Object first) throws Throwable {
        Object result = first;
        while (result == MORE) result = step(site.selector.select(arguments));
        return result;
    }

    private @Nullable Object step(Match match) throws Throwable {
        Version version = match.version();
        Call call = match.call();
        if (!match.isHit()) return call.failedAssumption() == null ? MORE : waitForVersion(match);
        version.touch();
        if (version.awaited != null) return waitForClass(version, version.awaited);
        int hotCalls = site.options.tuning().hotCalls();
        if (version.coldCalls < hotCalls && ++version.coldCalls == hotCalls) site.selector.relink();

        if (!version.hasCode()) return fallBack(version.kernel);
        if (!call.obstacle().isEmpty()) {
            site.policy.startTiming();
            return fallBack(version.obstructedBy(call.obstacle()));
        }
        if (call.run() || runInterpreted(version, call)) {
            site.observe(version.kernel, arguments);
            return conclude(version, call);
        }
        return fallBack(version.obstructedBy("cannot run: there is no memory to map for its stack"));
    }

    /** Only the interpreter gives native code's bits for inexact Math, and it needs no native stack. */
    private static boolean runInterpreted(Version version, Call call) {
        Compilation compilation = Objects.requireNonNull(version.kernel.compilation);
        return version.usesInexactMath() && call.runOn(compilation.interpreted());
    }

    private @Nullable Object fallBack(Kernel kernel) throws Throwable {
        site.observe(kernel, arguments);
        if (!site.options.isOff()) {
            if (site.options.strict() && !hasBegun) throw kernel.exception(site.options);
            if (!(kernel.failure() instanceof StackOverflowError)) site.warnOnce(kernel);
        }
        return root.runInJava(arguments);
    }

    private @Nullable Object waitForVersion(Match miss) throws Throwable {
        site.selector.noteUnseenJava();
        Candidate candidate = site.selector.candidateFor(miss);
        site.observe(candidate.kernel, arguments);
        site.noteWait();
        long start = site.options.tuning().now();
        try {
            return runPartInJava(WAITING_PART);
        } finally {
            site.waitlist.credit(candidate, site.options.tuning().now() - start, weight);
        }
    }

    private @Nullable Object waitForClass(Version version, Class<?> awaited) throws Throwable {
        boolean isReady = Initialisers.isReady(awaited);
        if (!isReady && site.options.strict()) Initialisers.initialiseEarly(awaited);
        else if (!isReady && !version.hasLeftClassToJava) isReady = initialiseDueClass(arguments, false);
        if ((isReady || site.options.strict()) && site.selector.replace(version, arguments)) return MORE;

        if (site.options.strict()) return fallBack(version.kernel);
        version.hasLeftClassToJava = true;
        site.selector.noteUnseenJava();
        site.observe(version.kernel, arguments);
        site.noteWait();
        // The first iteration mostly initialises the class, and looking again costs about a microsecond.
        long part = nextPart;
        nextPart = Math.max(WAITING_PART, 2 * part);
        return runPartInJava(part);
    }

    /**
     * Initialises the class that Java is certain to initialise before the call has any effect, so that native code can
     * start. An initialiser could change what the call has read by then. So if it has read anything, Java runs it instead,
     * unless that would decide the bits of its inexact Math.
     */
    private boolean initialiseDueClass(@Nullable Object[] at, boolean usesInexactMath) {
        DueClass due = Compiler.classDueFirst(root.method, at, site.options);
        if (due == null) return false;
        boolean hasRead = due.readSharedState() || due.readElements();
        if (hasRead && !usesInexactMath && !due.mayUseInexactMath()) return false;
        Initialisers.initialise(due.type());
        return true;
    }

    /** Runs the start of a long range as Java, and any other call whole. */
    private @Nullable Object runPartInJava(long work) throws Throwable {
        @Nullable Object[] head = root instanceof LoopRoot loop ? loop.head(arguments, work) : null;
        if (head == null) return root.runInJava(arguments);
        hasBegun = true;
        ((LoopRoot) root).skip(arguments, head, root.runInJava(head));
        return MORE;
    }

    private @Nullable Object conclude(Version version, Call call) throws Throwable {
        Exit exit = call.exit();
        if (exit != null || call.isVoid()) site.policy.startTiming();
        if (exit instanceof Exit.Redo redo) return redo(version, call, redo.cause());
        if (call.isVoid()) return redo(version, call, null);
        version.kernel.noteProgress();
        return call.conclude();
    }

    /** Lets Java do the call, or the iteration, that native code could not. The cause is null if the code would throw. */
    private @Nullable Object redo(Version version, Call left, @Nullable Refusal cause) throws Throwable {
        LoopRoot loop = left.isVoid() ? null : (LoopRoot) root;
        if (loop != null) {
            hasBegun = true;
            left.writeBack();
            if (loop.iterationsBefore(left) > 0) version.kernel.noteProgress();
        }
        Class<?> awaited = cause == null ? null : cause.awaited();
        if (awaited != null && restartsWithClass(version, left, loop, awaited)) return MORE;

        if (cause != null && awaited == null) version.kernel.noteRedo(cause);
        if (Trace.isOn()) {
            String what = loop == null ? "the call" : "index " + (int) left.exitWord(0);
            Trace.exited(version.kernel.name, "redoes " + what + " in Java: " + (cause == null ? "it throws" : cause.summary()));
        }
        left.release();
        if (loop == null) return root.runInJava(arguments);
        loop.redo(left, stretchAfter(loop.iterationsBefore(left)));
        return root.work(arguments) > 0 ? MORE : loop.result(arguments);
    }

    /** How many iterations Java runs at a redo that came so many iterations after the last. */
    private int stretchAfter(long iterations) {
        closeRedos = iterations < CLOSE_ITERATIONS && site.isAdaptive() ? closeRedos + 1 : 0;
        if (closeRedos < CLOSE_REDOS) return 1;
        return (int) Math.min(MAX_STRETCH, CLOSE_ITERATIONS << Math.min(closeRedos - CLOSE_REDOS, 16));
    }

    /**
     * Deals with an exit at the first use of a class. Gives true if there is now code that uses the class, and the
     * arguments are set to run it. Once Java has computed inexact Math for such an exit, it always does.
     */
    private boolean restartsWithClass(Version version, Call left, @Nullable LoopRoot loop, Class<?> awaited) {
        boolean usesMath = version.usesInexactMath();
        if (usesMath && version.hasLeftClassToJava) return false;
        @Nullable Object[] at = loop == null ? arguments : loop.argumentsAt(left);
        boolean isReady = Initialisers.isReady(awaited);
        boolean mayRepeat = !version.plan().stores() && !version.plan().writesFields();
        boolean canRestart = loop == null || loop.canRewind(left, mayRepeat);
        if (!isReady && canRestart) isReady = initialiseDueClass(at, usesMath);
        if (isReady && (canRestart || !usesMath) && site.selector.replace(version, at) && canRestart) {
            if (loop != null) loop.rewind(left);
            return true;
        }
        version.hasLeftClassToJava = true;
        if (!usesMath) site.selector.noteUnseenJava();
        return false;
    }
}

