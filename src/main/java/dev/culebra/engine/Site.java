package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.Report;
import dev.culebra.bytecode.RangeLoops;
import dev.culebra.bytecode.Translator;
import dev.culebra.engine.Waitlist.Candidate;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MutableCallSite;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One place in a user's source, under one choice of options. {@link #call} decides everything about a call: which
 * version takes it, whether to compile one, and whether it runs as Java. It works with boxed values and takes some
 * hundred nanoseconds. A version that is called often is put on the site's {@link HotChain}, which takes the calls
 * that need no decision and passes the rest here.
 */
final class Site {
    /** After so many calls, a version is worth a class of its own. */
    static final int HOT_CALLS = 500;

    /** So many versions may be compiled for new classes, though not for new constants, without waiting. */
    private static final int FREE_COMPILES = 16;
    /** The first compiles in a JVM take far longer than the next will. */
    private static final long MAX_PRICE_NANOS = 10_000_000;
    /** A version that pushes another out has to earn more, or a site with too many would compile half the time. */
    private static final int FULL_SURCHARGE = 8;

    private static final int MAX_RETRIES = 32;

    final Root root;
    final Options options;
    final Versions versions = new Versions();
    final Waitlist waitlist = new Waitlist();

    /** Written under the lock. Hot calls read it, and a stale value does them no harm. */
    int compiles;

    /** How long an index took in the last parallel call. */
    volatile double nanosPerIndex = Double.POSITIVE_INFINITY;

    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicBoolean hasWarned = new AtomicBoolean();
    private @Nullable HotChain chain;
    private @Nullable MethodHandle spreadLink;
    private volatile boolean isHot;
    private volatile long price;
    private int retries;
    private int waits;

    Site(Root root, Options options) {
        this.root = root;
        this.options = options;
        Machine.prepare(options.ceiling());
    }

    /** Whether the {@link #link} has become faster than {@link #call}. */
    boolean isHot() {
        return isHot;
    }

    /** Its target has the root's type, and always takes the fastest way. */
    MutableCallSite link() {
        lock.lock();
        try {
            return chain().link;
        } finally {
            lock.unlock();
        }
    }

    private HotChain chain() {
        return chain != null ? chain : (chain = new HotChain(this));
    }

    /** Makes a whole call. A range's arguments are changed as it goes on. */
    @Nullable
    Object call(@Nullable Object[] arguments) throws Throwable {
        return proceed(arguments, false);
    }

    /** As {@link #call}, by way of the hot chain if there is one. */
    @Nullable
    Object callFast(@Nullable Object[] arguments) throws Throwable {
        if (!isHot) return call(arguments);
        MethodHandle handle = spreadLink;
        if (handle == null) spreadLink = handle = root.spread(link().dynamicInvoker());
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
        Call call = select(arguments);
        Version version = call.version;
        boolean isPassing = version.isTemporary() && retries < MAX_RETRIES;
        if (call.failed != null || isPassing) {
            // A long range may pay for its compile, or initialise the class, on the way.
            if (advancesBy(RangeLoops.BLOCK, arguments, hasBegun)) return Call.MORE;
            if (call.failed != null) return waitInJava(call);
        }
        version.touch();
        if (version.coldCalls < HOT_CALLS && ++version.coldCalls == HOT_CALLS) relink(version);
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
        return version.kernel.isCompiled() && call.isUnsafeWithMappedFiles() ? version.withMappedFile() : version.kernel;
    }

    private static Kernel withoutStack(Kernel kernel) {
        return Kernel.inJava(kernel.name, kernel.name + " cannot run: there is no memory to map for its stack", null);
    }

    private @Nullable Object fallBack(Kernel kernel, boolean isTemporary, @Nullable Object[] arguments, boolean hasBegun)
            throws Throwable {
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
        if (waits < HOT_CALLS && ++waits == HOT_CALLS) relink(null);
        long start = System.nanoTime();
        try {
            return root.runInJava(miss.arguments);
        } finally {
            waitlist.credit(candidate, root.work(miss.arguments), System.nanoTime() - start, isSampling());
        }
    }

    /** Whether so many calls have waited that the hot chain should look at only some of them. */
    boolean isSampling() {
        return waits >= HOT_CALLS;
    }

    /** Times a call for its version's trial, natively by the way that an untimed call would take. */
    private @Nullable Object race(Call call, boolean hasBegun) throws Throwable {
        Version version = call.version;
        @Nullable Object[] arguments = call.arguments;
        boolean inJava = version.trial.isJavasTurn();
        MethodHandle hot = hasBegun ? null : version.timedBinder();
        long work = root.work(arguments);
        long start = System.nanoTime();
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
            version.trial.record(inJava, work, System.nanoTime() - start);
        }
    }

    /** Gives a call of the version for these arguments, compiled now if need be; or a miss, if they have to wait. */
    Call select(@Nullable Object[] arguments) {
        Call call = versions.bind(arguments);
        if (call != null && call.failed == null) return call;
        Candidate candidate = null;
        if (call != null) {
            if (Trace.isOn()) Trace.miss(call.version.kernel, Objects.requireNonNull(call.failed));
            if (!options.strict() && (compiles >= FREE_COMPILES || Waitlist.isNewConstant(call))) {
                candidate = waitlist.candidateFor(call);
                if (!candidate.hasPaid(versions.isFull() ? FULL_SURCHARGE * price : price)) return call;
            }
        }
        do {
            call = bindOrCompile(arguments);
        } while (options.strict() && initialiseAwaited(call.version));
        if (candidate != null) {
            waitlist.remove(candidate);
            candidate.kernel.successor = call.version.kernel;
        }
        return call;
    }

    private Call bindOrCompile(@Nullable Object[] arguments) {
        lock.lock();
        try {
            // Another thread may have compiled it while this one waited for the lock.
            Call call = versions.bind(arguments);
            return call != null && call.failed == null ? call : compile(arguments, true).bind(arguments);
        } finally {
            lock.unlock();
        }
    }

    /** Where no Java run will do it. It runs the user's code, so the lock is not held. */
    private boolean initialiseAwaited(Version version) {
        Class<?> awaited = version.awaited;
        if (awaited == null || retries >= MAX_RETRIES) return false;
        try {
            Class.forName(awaited.getName(), true, awaited.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false;
        }
    }

    /** The version for arguments that may be {@link Translator#UNKNOWN}: the last used that could take them, or new. */
    Version compileAhead(@Nullable Object[] arguments) {
        Version version = findOrCompile(arguments);
        while (initialiseAwaited(version)) version = findOrCompile(arguments);
        return version;
    }

    private Version findOrCompile(@Nullable Object[] arguments) {
        lock.lock();
        try {
            Version best = null;
            for (Version version : versions.list()) {
                if (version.match(arguments).failed != null) continue;
                if (best == null || version.lastUsed() > best.lastUsed()) best = version;
            }
            // A real call says more about its arguments, so it may succeed where this fails.
            return best != null ? best : compile(arguments, false);
        } finally {
            lock.unlock();
        }
    }

    private Version compile(@Nullable Object[] samples, boolean keepsRefusal) {
        compiles++;
        Version version = Compiler.compile(this, samples);
        if (options.ceiling() != Isa.JAVA) Trace.compiled(version.kernel);
        price = Math.min(version.kernel.compileNanos(), MAX_PRICE_NANOS);
        if (version.isTemporary() && ++retries < MAX_RETRIES) return version;
        if (version.kernel.isCompiled() || keepsRefusal) {
            versions.add(version);
            if (isHot) chain().relink();
        }
        return version;
    }

    /** Drops a version that met a class which was not initialised, so that the next call can do better. */
    void retry(Version version) {
        lock.lock();
        try {
            if (retries >= MAX_RETRIES || !versions.remove(version)) return;
            retries++;
            if (isHot) chain().relink();
        } finally {
            lock.unlock();
        }
    }

    /** Brings the hot chain up to date, after a change in a version or in the site. */
    void relink(@Nullable Version changed) {
        lock.lock();
        try {
            if (changed != null) changed.coolDown();
            isHot |= chain().relink();
        } finally {
            lock.unlock();
        }
        if (changed != null && changed.kernel.compilation != null && !changed.kernel.isCompiled()) {
            Trace.fellBack(changed.kernel);
            warnOnce(changed.kernel);
        }
    }

    void observe(Kernel kernel, @Nullable Object[] arguments) {
        if (Observation.isOn()) Observation.add(kernel, report(kernel, arguments));
    }

    Report report(Kernel kernel, @Nullable Object[] arguments) {
        if (!(root instanceof FunctionRoot function)) return new KernelReport(kernel, null, null);
        Object receiver = root.isStatic() ? null : arguments[0];
        return new KernelReport(kernel, null, () -> {
            MethodHandle invoker = link().dynamicInvoker();
            return (root.isStatic() ? invoker : invoker.bindTo(receiver)).asType(function.declaredType());
        });
    }
}
