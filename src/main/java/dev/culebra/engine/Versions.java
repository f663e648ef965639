package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.JitException;
import dev.culebra.bytecode.Translator;
import dev.culebra.engine.Waitlist.Candidate;
import java.lang.invoke.MutableCallSite;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds the version of a site that takes a call, and decides when to compile another. Finding takes no lock. Compiling
 * and linking take one, so that many first calls make one compile.
 */
final class Versions {
    /** So many versions may be compiled for new classes, though not for new constants, without waiting. */
    private static final int FREE_COMPILES = 16;
    /** The first compiles in a JVM take far longer than the next will. */
    private static final long MAX_PRICE_NANOS = 10_000_000;
    /** A version that pushes another out has to earn more, or a site with too many would compile half the time. */
    private static final int FULL_SURCHARGE = 8;
    /** How often a site compiles again because a class was not initialised yet. */
    private static final int MAX_RETRIES = 32;

    /** Written under the lock. Hot calls read it, and a stale value does them no harm. */
    int compiles;

    private final Site site;
    private final VersionList kept = new VersionList();
    private final ReentrantLock lock = new ReentrantLock();
    private @Nullable HotChain chain;
    private volatile boolean isHot;
    private volatile long price;
    private int retries;

    Versions(Site site) {
        this.site = site;
    }

    /** Gives a call of the version for these arguments, compiled now if need be; or a miss, if they have to wait. */
    Call select(@Nullable Object[] arguments, boolean hasBegun) {
        Call call = kept.bind(arguments);
        if (call != null && call.failed == null) return call;
        Candidate candidate = null;
        if (call != null) {
            if (Trace.isOn()) Trace.miss(call.version.kernel, Objects.requireNonNull(call.failed));
            if (!site.options.strict() && (compiles >= FREE_COMPILES || Waitlist.isNewConstant(call))) {
                candidate = site.waitlist.candidateFor(call);
                if (!candidate.hasPaid(kept.isFull() ? FULL_SURCHARGE * price : price)) return call;
            }
        }
        do {
            call = bindOrCompile(arguments);
        } while (!hasBegun && initialiseAwaited(call.version));
        if (candidate != null) {
            site.waitlist.remove(candidate);
            candidate.kernel.successor = call.version.kernel;
        }
        return call;
    }

    private Call bindOrCompile(@Nullable Object[] arguments) {
        lock.lock();
        try {
            // Another thread may have compiled it while this one waited for the lock.
            Call call = kept.bind(arguments);
            return call != null && call.failed == null
                    ? call
                    : compile(arguments, true).bind(arguments);
        } finally {
            lock.unlock();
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
            for (Version version : kept.list()) {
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
        for (Version older : kept.list()) older.age();
        Version version = Compiler.compile(site, samples);
        if (site.options.ceiling() != Isa.JAVA) Trace.compiled(version.kernel);
        price = Math.min(version.kernel.compileNanos(), MAX_PRICE_NANOS);
        if (version.isTemporary() && ++retries < MAX_RETRIES) return version;
        if (version.kernel.isCompiled() || keepsRefusal) {
            kept.add(version);
            if (isHot) relink(null);
        }
        return version;
    }

    /** Whether a refused version was not kept, so that the next call will try again. */
    boolean willRetry(Version version) {
        return version.isTemporary() && retries < MAX_RETRIES;
    }

    /** A strict engine has no Java run to do it. It runs the user's code, so the lock is not held. */
    private boolean initialiseAwaited(Version version) {
        Class<?> awaited = version.awaited;
        if (awaited == null || !site.options.strict() || !willRetry(version)) return false;
        try {
            Class.forName(awaited.getName(), true, awaited.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            throw new JitException(version.kernel.name + " needs " + awaited + ", which failed to initialise", e);
        }
    }

    /** Drops a version whose code met a class that was not initialised, so that the next call can do better. */
    void retry(Version version) {
        lock.lock();
        try {
            if (retries >= MAX_RETRIES || !kept.remove(version)) return;
            retries++;
            if (isHot) relink(null);
        } finally {
            lock.unlock();
        }
    }

    /** Brings the hot chain up to date. A version that has {@code changed} gets a new binder. */
    void relink(@Nullable Version changed) {
        lock.lock();
        try {
            if (changed != null) changed.coolDown();
            List<Version> all = kept.list();
            if (chain().relink(all)) isHot = true;
        } finally {
            lock.unlock();
        }
    }

    /** Whether the {@link #link} has become faster than {@link Site#call}. */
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
        if (chain == null) chain = new HotChain(site);
        return chain;
    }
}
