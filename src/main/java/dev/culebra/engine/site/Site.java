package dev.culebra.engine.site;

import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.TieringPolicy;
import dev.culebra.engine.policy.Waitlist;
import dev.culebra.engine.trace.Trace;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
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

    public final Root root;
    public final Options options;
    public final TieringPolicy policy;
    public final VersionSelector selector = new VersionSelector(this);

    final Waitlist waitlist;
    /** What the newest version's forecast says that a unit of work takes as Java. */
    volatile double javaNanosPerWork;

    private final AtomicBoolean hasWarned = new AtomicBoolean();
    private volatile String whyJava = "";
    private @Nullable MethodHandle spreadLink;
    private int waits;

    public Site(Root root, Options options) {
        this.root = root;
        this.options = options;
        this.policy = new TieringPolicy(isAdaptive());
        this.waitlist = new Waitlist(options.tuning());
        Compiler.prepare(options);
    }

    /** Whether calls may be left to Java for speed. The interpreter is asked for to be used, however slow it is. */
    boolean isAdaptive() {
        return !options.strict() && options.ceiling().isNative();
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
        if (Observation.isOn()) Observation.add(kernel, report(kernel, arguments));
    }

    public KernelReport report(Kernel kernel, @Nullable Object[] arguments) {
        if (!(root instanceof FunctionRoot function)) return new KernelReport(kernel, null, null);
        Object receiver = root.isStatic() ? null : arguments[0];
        return new KernelReport(kernel, null, () -> {
            MethodHandle invoker = selector.link().dynamicInvoker();
            return (root.isStatic() ? invoker : invoker.bindTo(receiver)).asType(function.declaredType());
        });
    }
}
