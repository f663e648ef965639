package dev.culebra.engine.site;

import dev.culebra.classfile.Refusal;
import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.ExitCounts;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.compile.Preview;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.TieringPolicy;
import dev.culebra.engine.policy.Waitlist;
import dev.culebra.engine.trace.Trace;
import dev.culebra.translate.Feedback;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One place in a user's source, under one choice of options: its versions, and the policy that chooses between them and
 * plain Java. The methods here take boxed values and some hundred nanoseconds. A site that is called often gets a
 * {@link HotChain}, which takes the calls that need no decision and passes the rest here.
 */
public final class Site {
    /** How a call has reached the site. */
    private enum Arrival {
        UNSEEN,
        SAMPLED,
        MISSED
    }

    /**
     * This leads to {@link #begin}. It is not final, so that HotSpot cannot inline all that into each caller. That takes it
     * half a second for each, during which the hot chains wait to be compiled.
     */
    @SuppressWarnings("FieldCanBeFinal")
    private static MethodHandle outOfLine = findBegin();

    /** A path that had not run is compiled once its exit has been taken so often. Later ones need more. */
    private static final long HOT_EXIT = 16;

    private static final int MAX_EXITS_COMPILED = 16;

    public final Root root;
    public final Options options;
    public final TieringPolicy policy;
    public final JavaSide java;
    public final VersionSelector selector = new VersionSelector(this);

    final Waitlist waitlist = new Waitlist();

    private final AtomicBoolean hasWarned = new AtomicBoolean();
    private volatile String whyJava = "";
    private @Nullable MethodHandle spreadLink;
    private int waits;
    private int exitsCompiled;

    public Site(Root root, Options options) {
        this.root = root;
        this.options = options;
        this.java = new JavaSide(this);
        this.policy = new TieringPolicy(isAdaptive());
        Compiler.prepare(options);
    }

    /** The site of a loop that another site's Java re-enters. That one's policy covers both. */
    Site(ReentryRoot root, Site parent) {
        this.root = root;
        this.options = parent.options;
        this.policy = new TieringPolicy(false);
        this.java = parent.java;
    }

    boolean isReentry() {
        return root instanceof ReentryRoot;
    }

    /** A strict engine would rather compile than keep the bits of a first call that Java ran to initialise a class. */
    Feedback feedback() {
        boolean isTuned = java.usesHistory;
        boolean sharesWork = isTuned || (isAdaptive() && java.math.hasRunUnseen());
        return new Feedback(
                isTuned ? java.history : null,
                isAdaptive(),
                sharesWork,
                options.tuning().forcedExits());
    }

    /** Has the site's code compiled again, with its history or without. */
    void useHistory(boolean isUsed) {
        java.usesHistory = isUsed;
        selector.discardForHistory();
        for (Site loop : java.loopSites()) loop.selector.discardForHistory();
    }

    /** Keeps the site from exits for paths that have not run, since threads cannot share code that has them. */
    public void stopTuning() {
        if (java.tuning.stop() && java.usesHistory) useHistory(false);
    }

    /** Gives whether an exit for a path that had not run has now been taken often enough to compile that path. */
    synchronized boolean mayCompileExit(long timesTaken) {
        if (exitsCompiled == MAX_EXITS_COMPILED || timesTaken < HOT_EXIT << exitsCompiled / 2) return false;
        exitsCompiled++;
        return true;
    }

    /** The kernels of the loops that Java has re-entered. */
    private List<Kernel> loopKernels() {
        List<Kernel> kernels = new ArrayList<>();
        for (Site loop : java.loopSites()) for (Version version : loop.selector.versions()) kernels.add(version.kernel);
        return kernels;
    }

    /** The cause of the exit that was taken most often, if one was. */
    @Nullable
    Refusal commonestCause() {
        List<Kernel> kernels = loopKernels();
        for (Version version : selector.versions()) kernels.add(version.kernel);
        return ExitCounts.of(kernels).commonestCause();
    }

    /** Whether calls may be left to Java for speed. The interpreter is asked for to be used, however slow it is, and Java
     * cannot give the bits of relaxed arithmetic. */
    boolean isAdaptive() {
        return !options.strict() && options.ceiling().isNative() && !isReentry() && !java.isMathRelaxed();
    }

    /** Makes a whole call. A range's arguments are changed as it goes on. */
    public @Nullable Object call(@Nullable Object[] arguments) throws Throwable {
        return outOfLine.invokeExact(this, arguments, Arrival.UNSEEN);
    }

    /** Makes a call that the hot chain's gate has picked to be timed or observed. */
    @Nullable
    Object sample(@Nullable Object[] arguments) throws Throwable {
        return outOfLine.invokeExact(this, arguments, Arrival.SAMPLED);
    }

    /** Makes a call on the native route that no binder has taken. */
    @Nullable
    Object proceed(@Nullable Object[] arguments) throws Throwable {
        return outOfLine.invokeExact(this, arguments, Arrival.MISSED);
    }

    @SuppressWarnings("UnusedMethod")
    private static @Nullable Object begin(Site site, @Nullable Object[] arguments, Arrival arrival) throws Throwable {
        if (Baseline.isOn()) return site.root.runInJava(arguments);
        if (arrival == Arrival.MISSED) return new Invocation(site, arguments).proceed();
        return new RouteTimer(site).call(arguments, arrival == Arrival.SAMPLED);
    }

    private static MethodHandle findBegin() {
        MethodType type = MethodType.methodType(Object.class, Site.class, Object[].class, Arrival.class);
        try {
            return MethodHandles.lookup().findStatic(Site.class, "begin", type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** As {@link #call}, by way of the hot chain if there is one. */
    public @Nullable Object callFast(@Nullable Object[] arguments) throws Throwable {
        if (!selector.isHot()) return call(arguments);
        MethodHandle handle = spreadLink;
        if (handle == null) spreadLink = handle = root.spread(selector.link().dynamicInvoker());
        return handle.invokeExact(arguments);
    }

    /** Counts a call that waits as Java, for a version or for a class. */
    void noteWait() {
        if (!waitsOften() && ++waits == options.tuning().hotCalls()) selector.relink();
    }

    /** Whether so many calls have waited that the hot chain should look at only some of them. */
    boolean waitsOften() {
        return waits >= options.tuning().hotCalls();
    }

    /** Why Java is the champion; empty if it is not. */
    String whyJava() {
        return whyJava;
    }

    /**
     * Sends the site's calls to the policy's champion, which has changed, and tells users.
     *
     * @param version the one whose name and overhead to give
     * @param was " was" after a race, and " would be" on a forecast
     */
    void announceChampion(Version version, String was) {
        String name = version.kernel.name;
        if (policy.champion() == Route.JAVA) java.math.noteUnseenJava();
        if (policy.champion() == Route.NATIVE) {
            whyJava = "";
            Trace.log(name + " is now faster than plain Java");
        } else {
            String overhead = version.overhead();
            whyJava = name + was + " slower than plain Java" + (overhead.isEmpty() ? "." : ": " + overhead);
            Trace.fellBack(name, whyJava);
            warnOnce(version.kernel.whyJava().isEmpty() ? Kernel.inJava(name, whyJava) : version.kernel);
        }
        selector.setAside(whyJava);
    }

    void warnOnce(Kernel kernel) {
        if (!hasWarned.get() && hasWarned.compareAndSet(false, true)) kernel.warn();
    }

    public void observe(Kernel kernel, @Nullable Object[] arguments) {
        if (Observation.isOn() && !isReentry()) Observation.add(kernel, report(kernel, arguments));
    }

    public KernelReport report(Kernel kernel, @Nullable Object[] arguments) {
        if (kernel.lacksBackEnd()) {
            @Nullable Object[] samples = arguments.clone();
            kernel.offerPreview(() -> Preview.of(root.toString(), root.entry, samples, options));
        }
        if (!(root instanceof FunctionRoot function))
            return new KernelReport(kernel, root.owner, this::loopKernels, null);
        Object receiver = function.isStatic() ? null : arguments[0];
        return new KernelReport(kernel, root.owner, this::loopKernels, () -> {
            MethodHandle invoker = selector.link().dynamicInvoker();
            return (function.isStatic() ? invoker : invoker.bindTo(receiver)).asType(function.declaredType());
        });
    }
}
