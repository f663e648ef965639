package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.Report;
import dev.culebra.bytecode.RangeLoops;
import dev.culebra.engine.Waitlist.Candidate;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One place in a user's source, under one choice of options. {@link #call} takes any call to its end: by
 * one of the {@link Versions}, or as Java. It works with boxed values and takes some
 * hundred nanoseconds. A version that is called often is put on the site's {@link HotChain}, which takes the calls
 * that need no decision and passes the rest here.
 */
final class Site {
    /** After so many calls, a version is worth a class of its own. */
    static final int HOT_CALLS = 500;

    /**
     * Leads to {@link #begin}. It is not final, so that HotSpot cannot inline all that into each caller. That took it half
     * a second for each, during which the hot chains waited to be compiled.
     */
    @SuppressWarnings("FieldCanBeFinal")
    private static MethodHandle outOfLine = findBegin();

    final Root root;
    final Options options;
    final Versions versions = new Versions(this);
    final Waitlist waitlist = new Waitlist();

    /** How long an index took in the last parallel call. */
    volatile double nanosPerIndex = Double.POSITIVE_INFINITY;

    private final AtomicBoolean hasWarned = new AtomicBoolean();
    private @Nullable MethodHandle spreadLink;
    private int waits;

    Site(Root root, Options options) {
        this.root = root;
        this.options = options;
        Machine.prepare(options.ceiling());
    }

    /** Makes a whole call. A range's arguments are changed as it goes on. */
    @Nullable
    Object call(@Nullable Object[] arguments) throws Throwable {
        return outOfLine.invokeExact(this, arguments);
    }

    @SuppressWarnings("UnusedMethod")
    private static @Nullable Object begin(Site site, @Nullable Object[] arguments) throws Throwable {
        return site.proceed(arguments, false);
    }

    private static MethodHandle findBegin() {
        try {
            return MethodHandles.lookup()
                    .findStatic(Site.class, "begin", MethodType.methodType(Object.class, Site.class, Object[].class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** As {@link #call}, by way of the hot chain if there is one. */
    @Nullable
    Object callFast(@Nullable Object[] arguments) throws Throwable {
        if (!versions.isHot()) return call(arguments);
        MethodHandle handle = spreadLink;
        if (handle == null) spreadLink = handle = root.spread(versions.link().dynamicInvoker());
        return handle.invokeExact(arguments);
    }

    /** Ends a call whose native code has left. */
    @Nullable
    Object finish(Call call) throws Throwable {
        Object result = call.conclude();
        return result == Call.MORE ? proceed(call.arguments, true) : result;
    }

    /** Once a call {@code hasBegun} to have effects, even a strict engine must see it through. */
    @Nullable
    Object proceed(@Nullable Object[] arguments, boolean hasBegun) throws Throwable {
        Object result = step(arguments, hasBegun);
        while (result == Call.MORE) result = step(arguments, true);
        return result;
    }

    private @Nullable Object step(@Nullable Object[] arguments, boolean hasBegun) throws Throwable {
        Call call = versions.select(arguments, hasBegun);
        Version version = call.version;
        boolean isPassing = versions.willRetry(version);
        if (call.failed != null || isPassing) {
            // A long range may pay for its compile, or initialise the class, on the way.
            if (advancesBy(RangeLoops.BLOCK, arguments, hasBegun)) return Call.MORE;
            if (call.failed != null) return waitInJava(call);
        }
        version.touch();
        if (version.coldCalls < options.tuning().hotCalls() && ++version.coldCalls == options.tuning().hotCalls()) versions.relink(null);
        Kernel kernel = kernelOf(call);
        if (!kernel.isCompiled()) return fallBack(kernel, isPassing, arguments, hasBegun);
        if (Observation.isOn()) {
            observe(kernel, arguments);
        } else if (version.trial.isDue(root.work(arguments))) {
            return advancesBy(version.trial.nextWork(), arguments, hasBegun) ? Call.MORE : race(call, hasBegun);
        }
        return call.run() ? call.conclude() : fallBack(withoutStack(kernel), false, arguments, hasBegun);
    }

    /** Runs the start of a range that is well longer than some work. It goes by whole blocks, as a sum must. */
    private boolean advancesBy(long work, @Nullable Object[] arguments, boolean hasBegun) throws Throwable {
        long length = Math.max(1, Math.min(work, Integer.MAX_VALUE) / RangeLoops.BLOCK) * RangeLoops.BLOCK;
        if (root.work(arguments) < 2 * length) return false;
        int from = RangeRoot.from(arguments);
        int end = (int) (from + length);
        ((RangeRoot) root).advance(arguments, end, proceed(RangeRoot.part(arguments, from, end), hasBegun));
        return true;
    }

    Kernel kernelOf(Call call) {
        Version version = call.version;
        return version.kernel.isCompiled() && call.isUnsafeWithMappedFiles()
                ? version.withMappedFile()
                : version.kernel;
    }

    private static Kernel withoutStack(Kernel kernel) {
        return Kernel.inJava(kernel.name, kernel.name + " cannot run: there is no memory to map for its stack", null);
    }

    private @Nullable Object fallBack(
            Kernel kernel, boolean isTemporary, @Nullable Object[] arguments, boolean hasBegun) throws Throwable {
        observe(kernel, arguments);
        if (options.ceiling() != Isa.JAVA) {
            if (options.strict() && !hasBegun) throw kernel.refusal();
            if (!isTemporary) warnOnce(kernel);
        }
        return root.runInJava(arguments);
    }

    private void warnOnce(Kernel kernel) {
        if (!hasWarned.get() && hasWarned.compareAndSet(false, true)) Trace.warn(kernel);
    }

    private @Nullable Object waitInJava(Call miss) throws Throwable {
        Candidate candidate = waitlist.candidateFor(miss);
        observe(candidate.kernel, miss.arguments);
        if (waits < options.tuning().hotCalls() && ++waits == options.tuning().hotCalls()) versions.relink(null);
        long start = options.tuning().now();
        try {
            return root.runInJava(miss.arguments);
        } finally {
            waitlist.credit(candidate, root.work(miss.arguments), options.tuning().now() - start, isSampling());
        }
    }

    /** Whether so many calls have waited that the hot chain should look at only some of them. */
    boolean isSampling() {
        return waits >= options.tuning().hotCalls();
    }

    /** Times a call for its version's trial, natively by the way that an untimed call would take. */
    private @Nullable Object race(Call call, boolean hasBegun) throws Throwable {
        Version version = call.version;
        @Nullable Object[] arguments = call.arguments;
        boolean inJava = version.trial.isJavasTurn();
        MethodHandle hot = hasBegun ? null : version.timedBinder();
        long work = root.work(arguments);
        long start = options.tuning().now();
        try {
            if (inJava) return root.runInJava(arguments);
            if (hot != null) return hot.invokeExact(arguments);
            Call timed = version.bindsSlowly() ? version.bind(arguments) : call;
            boolean isBound = timed.failed == null && version.kernel.isCompiled();
            Object result = isBound && timed.run() ? timed.conclude() : root.runInJava(arguments);
            if (result == Call.MORE) {
                work -= root.work(arguments);
                start -= Overhead.REDO_NANOS;
            }
            return result;
        } finally {
            version.trial.record(inJava, work, options.tuning().now() - start);
        }
    }

    /** From now on, a version's calls run as Java. */
    void giveUp(Version version, String why) {
        version.kernel.giveUp(why);
        versions.relink(version);
        Trace.fellBack(version.kernel);
        warnOnce(version.kernel);
    }

    void observe(Kernel kernel, @Nullable Object[] arguments) {
        if (Observation.isOn()) Observation.add(kernel, report(kernel, arguments));
    }

    Report report(Kernel kernel, @Nullable Object[] arguments) {
        if (!(root instanceof FunctionRoot function)) return new KernelReport(kernel, null, null);
        Object receiver = root.isStatic() ? null : arguments[0];
        return new KernelReport(kernel, null, () -> {
            MethodHandle invoker = versions.link().dynamicInvoker();
            return (root.isStatic() ? invoker : invoker.bindTo(receiver)).asType(function.declaredType());
        });
    }
}
