package dev.culebra.engine.site;

import dev.culebra.classfile.Initialisers;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.policy.Forecast;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.Waitlist.Candidate;
import dev.culebra.engine.trace.Trace;
import java.lang.invoke.MutableCallSite;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds the version of a site that takes a call, and compiles another when the policy allows. Finding takes no lock.
 * Compiling, admitting and linking take one, so that many first calls make one compile.
 */
public final class VersionSelector {
    /** How often a site compiles again for a reason that should have passed. */
    private static final int MAX_RETRIES = 256;
    /** Code with inexact Math is never timed, so it is kept from native code by a smaller loss than other code is. */
    private static final double LOSS_TO_PIN_NANOS = 100;

    private static final double LOSS_TO_START_WITH_JAVA_NANOS = 50_000;

    private final Site site;
    private final VersionCache cache = new VersionCache();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable HotChain chain;
    private volatile int compiles;
    private volatile boolean copies;
    private int retries;

    VersionSelector(Site site) {
        this.site = site;
    }

    /** How many times the site has compiled. */
    public int compiles() {
        return compiles;
    }

    /** Whether some version copies data at each call. */
    boolean copies() {
        return copies;
    }

    /** Binds a call to its version, which is compiled now if need be. A miss means that the call has to wait as Java. */
    public Match select(@Nullable Object[] arguments) {
        while (true) {
            int known = compiles;
            Match match = cache.bind(arguments);
            if (match != null && match.isHit()) return admitted(match);
            if (match == null || match.call().failedAssumption() == null) return admitted(bindOrCompile(arguments));

            if (Trace.isOn()) Trace.missed(match.version().kernel.name, "" + match.call().failedAssumption());
            if (compilesAtOnce(arguments)) return admitted(bindOrCompile(arguments));
            Candidate candidate = candidateFor(match);
            if (site.waitlist.hasPaid(candidate, cache.isFull()) && cache.hasRoom()) {
                Match compiled = bindOrCompile(arguments);
                site.waitlist.remove(candidate);
                candidate.kernel.handOverTo(compiled.version().kernel);
                return admitted(compiled);
            }
            noteUnseenJava();
            // Another thread may just have admitted code with inexact Math for this very call.
            if (known == compiles) return match;
        }
    }

    private boolean compilesAtOnce(@Nullable Object[] arguments) {
        if (site.options.strict()) return true;
        if (!cache.hasRoom()) return false;
        if (site.waitlist.isFree()) return true;
        if (!site.policy.hasAdmittedMath() || site.policy.hasRunUnseenAsJava()) return false;
        return site.waitlist.affordsMath(site.javaNanosPerWork * site.root.work(arguments), cache.isFull());
    }

    Candidate candidateFor(Match miss) {
        Version missed = miss.version();
        return site.waitlist.candidateFor(missed.kernel.name, Objects.requireNonNull(missed.assumed), miss.call());
    }

    /** Tells the policy that a call will run as Java before its code has been seen. */
    void noteUnseenJava() {
        if (site.policy.hasRunUnseenAsJava()) return;
        lock.lock();
        try {
            site.policy.noteUnseenJava();
        } finally {
            lock.unlock();
        }
    }

    /** Whether a call can run as Java, to be timed, without the site's Math bits being at stake. */
    boolean mayTimeAsJava(@Nullable Object[] arguments) {
        if (site.policy.hasAdmittedMath()) return false;
        if (site.policy.hasRunUnseenAsJava()) return true;
        for (Version version : cache.list()) {
            if (version.guards().bind(arguments).meetsAssumptions()) {
                return version.isAdmitted && !version.usesInexactMath();
            }
        }
        return false;
    }

    private Match bindOrCompile(@Nullable Object[] arguments) {
        lock.lock();
        try {
            // Another thread may have compiled it while this one waited for the lock.
            Match match = cache.bind(arguments);
            if (match != null && match.isHit()) return match;
            Version version = compile(arguments);
            if (!(version.kernel.failure() instanceof StackOverflowError) || ++retries > MAX_RETRIES) keep(version);
            else site.policy.noteUnseenJava();
            return new Match(version, version.plan().bind(arguments));
        } finally {
            lock.unlock();
        }
    }

    /** Lets the policy judge a version by its first call, unless it has. */
    private Match admitted(Match match) {
        Version version = match.version();
        if (version.isAdmitted || !match.isHit() || !match.call().obstacle().isEmpty()) return match;
        lock.lock();
        try {
            if (!version.isAdmitted) admit(version, match.call());
            version.isAdmitted = true;
            if (isHot() || site.policy.champion() == Route.JAVA) relink();
        } finally {
            lock.unlock();
        }
        return match;
    }

    private void admit(Version version, Call call) {
        if (version.hasCode() && site.isAdaptive()) {
            Forecast forecast = version.forecast(call);
            site.javaNanosPerWork = forecast.javaNanos() / Math.max(1, site.root.work(call.arguments));
            if (version.usesInexactMath()) {
                admitMath(version, forecast);
            } else if (compiles == 1 && forecast.losesBy(LOSS_TO_START_WITH_JAVA_NANOS)) {
                if (site.policy.startWithJava()) site.announceChampion(version, " would be");
            }
        }
        copies |= version.copies();
        if (version.mayLose()) site.policy.startTiming();
    }

    private void admitMath(Version version, Forecast forecast) {
        String name = version.kernel.name;
        if (forecast.losesBy(LOSS_TO_PIN_NANOS)) {
            version.pinToJava(name + " would be slower than plain Java: " + version.overhead());
        } else if (!site.policy.admitMath()) {
            version.pinToJava(name + " has already run as Java, and stays so that the last place of its Math results does"
                    + " not change\n  Use the classes that it needs before its first call, or a strict engine.");
        } else {
            return;
        }
        Trace.fellBack(name, version.kernel.whyJava());
    }

    /**
     * Compiles again for a call that met a class which has now been initialised. Gives false if the old version stays.
     * One whose inexact Math has run gives way only to other native code, and stays behind that for other calls.
     */
    boolean replace(Version old, @Nullable Object[] arguments) {
        lock.lock();
        try {
            for (Version first : cache.list()) {
                if (first == old) break;
                if (first.guards().bind(arguments).meetsAssumptions() && first.kernel.whyJava().isEmpty()) return true;
            }
            if (!cache.contains(old)) return true;
            if (++retries > MAX_RETRIES) return false;
            Version version = compile(arguments);
            if (old.hasCode() && old.usesInexactMath() && !site.options.strict()) {
                if (!version.hasCode()) return false;
                version.isAdmitted = true;
                copies |= version.copies();
            } else {
                cache.remove(old);
            }
            old.kernel.handOverTo(version.kernel);
            keep(version);
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** The version for arguments that may be {@link AccessPath#UNKNOWN}: the last used that could take them, or new. */
    public Version compileAhead(@Nullable Object[] arguments) {
        while (true) {
            Version version = findOrCompile(arguments);
            Class<?> awaited = version.awaited;
            if (awaited == null) return version;
            // This runs the user's code, so the lock is not held.
            if (site.options.strict()) Initialisers.initialiseEarly(awaited);
            else if (!Initialisers.isReady(awaited)) return version;
            if (!forget(version)) return version;
        }
    }

    private boolean forget(Version version) {
        lock.lock();
        try {
            cache.remove(version);
            return ++retries <= MAX_RETRIES;
        } finally {
            lock.unlock();
        }
    }

    private Version findOrCompile(@Nullable Object[] arguments) {
        lock.lock();
        try {
            Version best = null;
            for (Version version : cache.list()) {
                if (!version.guards().bind(arguments).meetsAssumptions()) continue;
                if (best == null || version.lastUsed() > best.lastUsed()) best = version;
            }
            if (best != null) return best;
            Version version = compile(arguments);
            // A real call says more about its arguments, so it may succeed where this has failed.
            if (version.hasCode()) keep(version);
            return version;
        } finally {
            lock.unlock();
        }
    }

    private Version compile(@Nullable Object[] samples) {
        if (cache.dropOutdated()) {
            site.waitlist.reset();
            site.policy.forgetJavaCalls();
        }
        for (Version older : cache.list()) older.age();
        Kernel kernel = Compiler.compile(site.root.toString(), site.root.method, samples, site.options);
        site.waitlist.noteCompile(kernel.compileNanos());
        compiles = compiles + 1;
        return new Version(site, kernel);
    }

    private void keep(Version version) {
        if (version.hasCode()) version.kernel.setAside(site.whyJava());
        cache.add(version);
        if (isHot()) relink();
    }

    /** Tells the reports of all versions with code whether, and why, the site's calls go to Java. */
    void setAside(String why) {
        lock.lock();
        try {
            for (Version version : cache.list()) {
                if (version.hasCode()) version.kernel.setAside(why);
            }
            relink();
        } finally {
            lock.unlock();
        }
    }

    /** The version that took the latest calls, as far as is known. */
    @Nullable
    Version lastUsed() {
        Version best = null;
        for (Version version : cache.list()) {
            if (best == null || version.lastUsed() > best.lastUsed()) best = version;
        }
        return best;
    }

    /** Brings the hot chain up to date. */
    void relink() {
        lock.lock();
        try {
            chain().relink(cache.list());
        } finally {
            lock.unlock();
        }
    }

    /** Whether the {@link #link} has become faster than {@link Site#call}. */
    public boolean isHot() {
        HotChain known = chain;
        return known != null && known.isHot();
    }

    /** A call site whose target has the root's type, and always takes the fastest way. */
    public MutableCallSite link() {
        return chain().link;
    }

    HotChain chain() {
        HotChain known = chain;
        if (known != null) return known;
        lock.lock();
        try {
            known = chain;
            if (known == null) chain = known = new HotChain(site);
            return known;
        } finally {
            lock.unlock();
        }
    }
}

