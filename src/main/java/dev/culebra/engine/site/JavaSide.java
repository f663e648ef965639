package dev.culebra.engine.site;

import dev.culebra.binding.Departure;
import dev.culebra.binding.ResumePoint;
import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.Edition;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.compile.WrappedLambdas;
import dev.culebra.engine.policy.ExitMeter;
import dev.culebra.engine.policy.HistoryPolicy;
import dev.culebra.engine.policy.MathMode;
import dev.culebra.engine.policy.Route;
import dev.culebra.resume.MethodCopies;
import dev.culebra.resume.MethodCopies.Mode;
import dev.culebra.resume.Reentry;
import dev.culebra.resume.Resumption;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Runs the part of a site's work that falls to Java: whole calls, and what remains after an exit. It uses the user's own
 * code where it can, and {@link MethodCopies} where Java must go on from the middle of a method, give native code's bits
 * for inexact Math, or count branches. The sites of the loops that it re-enters share it.
 */
public final class JavaSide implements MethodCopies.Client {
    /** The copies of one edition of the classes, and the root's handles in each mode. */
    private static final class CopySet {
        final Edition edition = Edition.current();
        final MethodCopies methods;
        final Map<Mode, MethodHandle> typed = new ConcurrentHashMap<>();
        final Map<Mode, MethodHandle> spread = new ConcurrentHashMap<>();

        CopySet(MethodCopies methods) {
            this.methods = methods;
        }
    }

    /** A call that gathers a demanded history stays in Java for so long, before it has its loops compiled. */
    private static final long PATIENCE_NANOS = 2_000_000_000;

    final MathMode math = new MathMode();
    final BranchHistory history = new BranchHistory();
    final HistoryPolicy tuning;
    final ExitMeter meter;

    /** Whether compiles go by the history. */
    volatile boolean usesHistory;

    /** This is when the latest call began to count branches. */
    volatile long gatheringSince;

    private final Site site;
    private final List<WeakReference<LoopSite>> loops = new CopyOnWriteArrayList<>();
    private volatile @Nullable CopySet copies;
    private volatile boolean isMathRelaxed;

    JavaSide(Site site) {
        this.site = site;
        this.meter = new ExitMeter(site.options.tuning().clock());
        this.tuning = new HistoryPolicy(site.options.tuning().hotCalls() / 5);
    }

    /** Tells whether the site is compiled with a history of its branches. */
    public boolean isTuned() {
        return usesHistory;
    }

    /** Whether {@code fastMath} has changed the arithmetic of some code of the site's, or of its loops. */
    boolean isMathRelaxed() {
        return isMathRelaxed;
    }

    /** Ends all that would move work between Java and native code for speed, since that would change the bits. */
    void noteRelaxedMath() {
        isMathRelaxed = true;
        tuning.stop();
        Version latest = site.selector.lastUsed();
        boolean wasJava = site.policy.champion() == Route.JAVA;
        site.policy.settleOnNative();
        if (wasJava && latest != null) site.announceChampion(latest, "");
    }

    private CopySet copies() {
        CopySet known = copies;
        if (known == null || known.edition.isOutdated()) {
            MemberAccess access = new MemberAccess(site.options.lookup());
            copies = known = new CopySet(new MethodCopies(this, site.root.owner, access, history));
        }
        return known;
    }

    /** Makes a call as Java, with the bits of inexact Math that the site has decided on. */
    public @Nullable Object run(@Nullable Object[] arguments) throws Throwable {
        return math.isPortable() ? runInCopies(Mode.WHOLE, arguments) : site.root.runInJava(arguments);
    }

    /** Makes a call as Java that native code has left, or may take later, because of a cause. */
    public @Nullable Object run(@Nullable Object[] arguments, @Nullable Refusal cause) throws Throwable {
        return needsCopies(cause) ? runInCopies(Mode.WHOLE, arguments) : site.root.runInJava(arguments);
    }

    private boolean needsCopies(@Nullable Refusal cause) {
        return math.isPortable() || (cause != null && math.mayBePortable() && cause.mayLeadToInexactMath());
    }

    /** Calls a static method of the library's own, which calls the user's code, as {@link #run} would. */
    public MethodHandle handleOf(Method method, MethodHandle real, @Nullable Refusal cause) {
        return needsCopies(cause) ? copies().methods.entryTo(method, real, Mode.WHOLE) : real;
    }

    @Nullable
    Object runInCopies(Mode mode, @Nullable Object[] arguments) throws Throwable {
        CopySet own = copies();
        MethodHandle spread = own.spread.get(mode);
        if (spread == null) {
            spread = site.root.spread(typed(own, mode));
            own.spread.put(mode, spread);
        }
        return spread.invokeExact(arguments);
    }

    private MethodHandle typed(CopySet own, Mode mode) {
        if (!own.typed.containsKey(mode)) own.typed.putIfAbsent(mode, site.root.copyIn(own.methods, mode));
        return Objects.requireNonNull(own.typed.get(mode));
    }

    /** A handle of the root's type that does what {@link #run} does. It calls {@code outdated} after a redefinition. */
    MethodHandle handle(MethodHandle outdated) {
        if (!math.isPortable()) return site.root.java();
        CopySet own = copies();
        try {
            MethodHandle test =
                    MethodHandles.lookup().bind(own.edition, "isOutdated", MethodType.methodType(boolean.class));
            return MethodHandles.guardWithTest(test, outdated, typed(own, Mode.WHOLE));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Whether a {@link #handle} that was made before now has become useless. */
    boolean isOutdated() {
        CopySet known = copies;
        return known != null && known.edition.isOutdated();
    }

    /** Finishes the frames that native code has left, and gives the outermost one's result. */
    @Nullable
    Object finish(Departure departure) throws Throwable {
        return Resumption.finish(copies().methods, departure);
    }

    /** The sites of the loops that Java has re-entered. */
    List<Site> loopSites() {
        List<Site> sites = new ArrayList<>();
        for (WeakReference<LoopSite> reference : loops) {
            LoopSite loop = reference.get();
            Site own = loop == null ? null : loop.site();
            if (own != null) sites.add(own);
        }
        return sites;
    }

    @Override
    public boolean mayChoosePortableMath() {
        return math.mayBePortable();
    }

    @Override
    public boolean choosePortableMath() {
        return math.choosePortable();
    }

    @Override
    public boolean keepsCall() {
        return meter.isThrashing();
    }

    @Override
    public boolean wantsHistory() {
        if (!tuning.isGathering()) return false;
        if (!HistoryPolicy.isEnough(history.total())) return true;
        // The loops of a large kernel are slow to compile, and the next call will not need them.
        if (tuning.isDemanded() && site.options.tuning().now() - gatheringSince < PATIENCE_NANOS) return true;
        // The loop that is about to be entered should be compiled with it.
        usesHistory = true;
        return false;
    }

    @Override
    public Reentry entryOf(ResumePoint header) {
        LoopSite loop = new LoopSite(site, header);
        loops.removeIf(reference -> reference.refersTo(null));
        loops.add(new WeakReference<>(loop));
        return loop;
    }

    @Override
    public @Nullable Object unwrap(Object function) {
        return WrappedLambdas.UNWRAP.apply(function);
    }
}
