package dev.culebra.engine.site;

import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.CompilerThread;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.policy.MathMode;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.Waitlist.Candidate;
import dev.culebra.engine.trace.Trace;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Finds the version of a site that takes a call, and compiles another when the policy allows. Finding takes no lock.
 * Compiling, admitting and linking take one, so that many first calls make one compile.
 */
public final class VersionSelector {
    /** How often a site compiles again for a reason that should have passed. */
    private static final int MAX_RETRIES = 256;

    private static final int MAX_BACKGROUND_RETRIES = 4;

    private static final double LOSS_TO_START_WITH_JAVA_NANOS = 50_000;
    /** Code that can never change sides is judged by its forecast alone. */
    private static final double LOSS_WITHOUT_A_RACE_NANOS = 100;

    /** So is code that {@code fastMath} has changed, though users have asked for it. */
    private static final double LOSS_OF_RELAXED_CODE_NANOS = 2_000;

    private final Site site;
    private final VersionCache cache = new VersionCache();
    private final ReentrantLock lock = new ReentrantLock();
    private volatile @Nullable HotChain chain;
    private final AtomicBoolean isRelinkRequested = new AtomicBoolean();
    private volatile int compiles;
    private volatile boolean copies;
    private int retries;
    /** This stands for the version that the background thread is compiling, if it is. */
    private final AtomicReference<@Nullable Version> pending = new AtomicReference<>();
    /** The kernels that were dropped for a better one, whose reports will follow the next compile. */
    private final List<Kernel> discarded = new ArrayList<>();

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

            if (Trace.isOn())
                Trace.missed(match.version().kernel.name, "" + match.call().failedAssumption());
            if (compilesAtOnce()) return admitted(bindOrCompile(arguments));
            Candidate candidate = candidateFor(match);
            if (site.waitlist.hasPaid(candidate, cache.isFull()) && cache.hasRoom()) {
                Match compiled = bindOrCompile(arguments);
                site.waitlist.remove(candidate);
                candidate.kernel.handOverTo(compiled.version().kernel);
                return admitted(compiled);
            }
            if (!site.isReentry() && !site.options.background()) site.java.math.noteUnseenJava();
            // Another thread may just have admitted code with inexact Math for this very call.
            if (known == compiles) return match;
        }
    }

    private boolean compilesAtOnce() {
        if (site.options.strict() && !site.isReentry()) return true;
        return cache.hasRoom() && (site.waitlist.isFree() || site.java.isMathRelaxed());
    }

    Candidate candidateFor(Match miss) {
        Version missed = miss.version();
        return site.waitlist.candidateFor(missed.kernel.name, Objects.requireNonNull(missed.assumed), miss.call());
    }

    /**
     * Prepares for a call to run as Java so that it can be timed, and gives false if it may not. The race must not decide
     * the site's Math for no reason, and ends if it would change any bits.
     */
    boolean mayTimeAsJava(@Nullable Object[] arguments) {
        MathMode math = site.java.math;
        if (!math.mayBePortable()) return true;
        for (Version version : cache.list()) {
            if (math.isPortable() && (version.hidesMath() || !(version.hasCode() || version.runsInCopies))) {
                site.policy.settle();
                return false;
            }
            if (math.isPortable() || !version.guards().bind(arguments).meetsAssumptions()) continue;
            if (!version.isAdmitted) return false;
            if (version.mayLeadToInexactMath()) math.choosePortable();
            return true;
        }
        if (math.isPortable()) math.noteUnseenCopies();
        return math.isPortable();
    }

    private Match bindOrCompile(@Nullable Object[] arguments) {
        if (site.options.compilesInBackground()) return bindOrRequest(arguments);
        lock.lock();
        try {
            // Another thread may have compiled it while this one waited for the lock.
            Match match = cache.bind(arguments);
            if (match != null && match.isHit()) return match;
            Version version = compile(arguments);
            if (!(version.kernel.failure() instanceof StackOverflowError) || ++retries > MAX_RETRIES) keep(version);
            else site.java.math.noteUnseenJava();
            return new Match(version, version.plan().bind(arguments));
        } finally {
            lock.unlock();
        }
    }

    /** Has the background thread compile for these arguments, unless it is busy with this site. */
    private Match bindOrRequest(@Nullable Object[] arguments) {
        while (true) {
            Version waiting = pending.get();
            if (waiting != null) return new Match(waiting, waiting.plan().bind(arguments));
            // The last request may just have been met.
            Match match = cache.bind(arguments);
            if (match != null && match.isHit()) return match;
            Version request = new Version(site, Kernel.awaited(site.root.toString()));
            request.isAdmitted = true;
            @Nullable Object[] samples = arguments.clone();
            if (!pending.compareAndSet(null, request)) continue;
            CompilerThread.submit(() -> meet(request, samples));
            return new Match(request, request.plan().bind(arguments));
        }
    }

    /** Compiles without the lock, for which a caller may come to wait. The program goes on changing the samples. */
    private void meet(Version request, @Nullable Object[] samples) {
        try {
            Kernel kernel = kernelFor(samples);
            lock.lock();
            try {
                Version version = versionOf(kernel);
                request.kernel.handOverTo(kernel);
                // A collection that changed while it was read may have thrown.
                if (kernel.failure() == null || ++retries > MAX_BACKGROUND_RETRIES) keep(version);
            } finally {
                lock.unlock();
            }
        } finally {
            pending.set(null);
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
        if (version.relaxesMath()) {
            if (!site.options.strict() && version.forecast(call).losesBy(LOSS_OF_RELAXED_CODE_NANOS)) {
                version.pinToJava(version.kernel.name + " would be slower than plain Java: " + version.overhead());
                return;
            }
            site.java.noteRelaxedMath();
        }
        boolean isFirst = compiles == 1 && version.hasCode() && site.isAdaptive();
        double tolerated = version.hidesMath() ? LOSS_WITHOUT_A_RACE_NANOS : LOSS_TO_START_WITH_JAVA_NANOS;
        if (isFirst && version.forecast(call).losesBy(tolerated) && site.policy.startWithJava()) {
            site.announceChampion(version, " would be");
        }
        if (version.usesInexactMath() && !site.java.math.admit(version.hidesMath() && site.isAdaptive())) pin(version);
        if (version.hasCode() && version.hidesMath()) site.policy.settle();
        copies |= version.copies();
        if (copies) site.policy.expectCopies();
        site.policy.expectReads(version.plan().reads());
        if (version.mayLose()) site.policy.startTiming();
        if (version.mayBeFarBehind()) site.policy.expectCloseRace();
        if (version.gainsFromHistory() && site.isAdaptive()) {
            site.java.tuning.start();
            site.policy.keepSampling();
        }
    }

    private void pin(Version version) {
        String why = site.whyJava();
        if (why.isEmpty()) {
            why = version.kernel.name + " has already run as Java, and stays so that the last place of its Math results"
                    + " does not change\n  A strict engine compiles at once.";
            Trace.fellBack(version.kernel.name, why);
        }
        version.pinToJava(why);
    }

    /** Drops a version so that the next call compiles a better one, and gives false if that has happened too often. */
    boolean discard(Version version) {
        lock.lock();
        try {
            if (!cache.contains(version)) return true;
            if (++retries > MAX_RETRIES) return false;
            cache.remove(version);
            discarded.add(version.kernel);
            if (version.binder() != null) site.policy.restartWarmUp();
            site.waitlist.refund(1);
            if (isHot()) relink();
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Drops the versions that a change in the site's history would compile differently. */
    void discardForHistory() {
        for (Version version : cache.list()) {
            if (version.gainsFromHistory() || version.needsHistory) discard(version);
        }
    }

    List<Version> versions() {
        return cache.list();
    }

    /** The version for arguments that may be {@link AccessPath#UNKNOWN}: the last used that could take them, or new. */
    public Version compileAhead(@Nullable Object[] arguments) {
        for (int rounds = 0; ; ) {
            Version version = findOrCompile(arguments);
            Class<?> awaited = version.awaited;
            if (awaited == null) return version;
            if (++rounds > MAX_RETRIES) return version;
            // This runs the user's code, so the lock is not held.
            if (site.options.strict()) Initialisers.initialiseEarly(awaited);
            else if (!Initialisers.isReady(awaited)) return version;
            if (!discard(version)) return version;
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
        return versionOf(kernelFor(samples));
    }

    private Kernel kernelFor(@Nullable Object[] samples) {
        // The calls that gave the history had Java's bits.
        Options options = site.java.usesHistory ? site.options.withFastMath(false) : site.options;
        return Compiler.compile(site.root.toString(), site.root.entry, samples, options, site.feedback());
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // The lock is held.
    private Version versionOf(Kernel kernel) {
        site.waitlist.refund(cache.dropOutdated());
        for (Version older : cache.list()) older.age();
        for (Kernel old : discarded) old.handOverTo(kernel);
        discarded.clear();
        Refusal refusal = kernel.refusal();
        site.waitlist.noteCompile(kernel.compileNanos(), refusal != null && refusal.isLimit());
        compiles++;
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
        if (site.options.compilesInBackground() && !CompilerThread.isCurrent()) {
            if (!isRelinkRequested.getAndSet(true)) CompilerThread.submit(this::relink);
            return;
        }
        isRelinkRequested.set(false);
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
