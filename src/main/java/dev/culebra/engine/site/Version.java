package dev.culebra.engine.site;

import dev.culebra.analysis.Independence;
import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.BindingCost;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Rejection;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.call.BinderWriter;
import dev.culebra.engine.call.Call;
import dev.culebra.engine.call.CallPlan;
import dev.culebra.engine.code.Executable;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.policy.Forecast;
import dev.culebra.engine.trace.Trace;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a site does with the calls that meet some assumptions: it runs compiled code, or knows why it cannot. */
public final class Version implements BinderWriter.Owner {
    /** A straight function that reads no more than this is too quick to be worth timing. */
    private static final int FEW_READS = 16;

    public final Kernel kernel;

    final Site site;
    /** What a call must meet. Without it the version takes every call. */
    final @Nullable Translation assumed;
    /** The class that Java must initialise before there can be code. */
    final @Nullable Class<?> awaited;

    /** Whether it was refused as too large, and may fit once the paths that run are known. */
    final boolean needsHistory;
    /** Whether its calls, if it has no code, have native code's Math. That never changes, so neither do their bits. */
    final boolean runsInCopies;

    /** Whether the policy has seen its first call, and so has said whether its code may run. */
    volatile boolean isAdmitted;
    // These are kept without locks: losing an update costs nothing that matters.
    int coldCalls;
    private int lastUsed;
    private boolean isUpToDate;

    private final @Nullable BindingCost bindingCost;
    /** Null if its calls run as Java. */
    private volatile @Nullable CallPlan plan;

    private volatile @Nullable CallPlan guards;
    private volatile @Nullable Kernel obstructed;
    private volatile @Nullable Independence independence;
    // The lock of the site's selector guards these two.
    private @Nullable MethodHandle binder;
    private boolean staysCold;

    Version(Site site, Kernel kernel) {
        Refusal refusal = kernel.refusal();
        Translation translation = kernel.translation;
        this.site = site;
        this.kernel = kernel;
        this.assumed = refusal instanceof Rejection rejection ? rejection.circumstances() : translation;
        this.awaited = refusal == null ? null : refusal.awaited();
        this.needsHistory = refusal != null && refusal.isTooLong() && site.isAdaptive() && !site.java.usesHistory;
        this.runsInCopies = site.java.math.isPortable();
        this.lastUsed = site.selector.compiles();
        this.bindingCost = translation == null ? null : BindingCost.of(translation);
        if (translation != null && kernel.compilation != null) {
            Executable code = kernel.compilation.executable;
            plan = CallPlan.of(
                    kernel.name,
                    kernel.edition,
                    translation,
                    code,
                    site.options.trustsMappedFiles(),
                    site.options.strict());
        }
    }

    /** Whether its calls go to compiled code, be that native or interpreted. */
    public boolean hasCode() {
        return plan != null;
    }

    CallPlan plan() {
        CallPlan own = plan;
        return own != null ? own : guards();
    }

    /** The plan that only tells whether a call is this version's. */
    CallPlan guards() {
        CallPlan known = guards;
        if (known == null) guards = known = CallPlan.guardsOf(kernel.edition, assumed);
        return known;
    }

    boolean usesInexactMath() {
        return kernel.translation != null && kernel.translation.usesInexactMath();
    }

    /** Whether it has inexact Math where no copy of a method reaches, so that Java cannot give the same bits. */
    boolean hidesMath() {
        return hasCode() && Objects.requireNonNull(kernel.translation).hidesInexactMath();
    }

    /** Whether {@code fastMath} has changed its arithmetic. */
    boolean relaxesMath() {
        return kernel.compilation != null && kernel.compilation.relaxesMath();
    }

    /** Whether Java might meet inexact Math in one of its calls, on a path that native code leaves. */
    boolean mayLeadToInexactMath() {
        for (Exit exit : kernel.translation == null ? List.<Exit>of() : kernel.translation.exits()) {
            Refusal cause = exit.cause();
            if (cause != null && cause.mayLeadToInexactMath()) return true;
        }
        return false;
    }

    /** Whether its code has a loop or recursion. */
    boolean repeats() {
        return kernel.compilation != null && kernel.compilation.repeats();
    }

    /** Whether its code has a nest in tiles, which plain Java cannot come near once the data is large. */
    boolean isTiled() {
        return kernel.compilation != null && kernel.compilation.isTiled();
    }

    private boolean fetchesInLoop() {
        return kernel.compilation != null && kernel.compilation.fetchesInLoop();
    }

    boolean hasInnerLoop() {
        return kernel.compilation != null && kernel.compilation.hasInnerLoop();
    }

    /** Whether a history could improve its code. One that is specialised on constants has mostly known branches. */
    boolean gainsFromHistory() {
        if (!hasCode()
                || relaxesMath()
                || isTiled()
                || hidesMath()
                || !Objects.requireNonNull(kernel.compilation).branchesInLoop()) return false;
        return !isSpecialised();
    }

    private boolean isSpecialised() {
        for (Assumption assumption : Objects.requireNonNull(assumed).assumptions())
            if (assumption.isHint()) return true;
        return false;
    }

    /** Whether nothing in its code suggests that a call would take Java many times as long. */
    boolean mayBeFarBehind() {
        return hasCode()
                && (fetchesInLoop()
                        || (Objects.requireNonNull(kernel.compilation).lanes() == 1 && !isSpecialised()));
    }

    /** Counts and traces an exit that its code has taken. */
    void noteExit(int number, Exit exit) {
        kernel.noteExit(number);
        if (exit instanceof Exit.Resume resume && resume.branch() != null)
            resume.branch().count();
        if (Trace.isOn() && !exit.description().isEmpty()) {
            Trace.exited(kernel.name, exit.description() + " (" + kernel.timesTaken(number) + " so far)");
        }
        // The site of a loop hands the exit on, and is not there when Java has finished it.
        if (site.isReentry()) dropIfOutgrown(number, exit);
    }

    /** Has the site compile again if an exit's class is now initialised, or its path has turned out to be hot. */
    void dropIfOutgrown(int number, Exit exit) {
        Refusal cause = exit.cause();
        Class<?> missing = cause == null ? null : cause.awaited();
        boolean isHot = exit.reason() == Exit.Reason.UNEXPLORED && site.mayCompileExit(kernel.timesTaken(number));
        if (!isHot && (missing == null || !Initialisers.isReady(missing))) return;
        // The next version takes over work that Java has done.
        site.java.math.noteUnseenCopies();
        site.selector.discard(this);
    }

    /** Leaves its calls to Java for good. Only a version that has not run yet may be pinned. */
    void pinToJava(String why) {
        kernel.setAside(why);
        plan = null;
    }

    /** The kernel that stands for this one in a call that its code may not take. */
    Kernel obstructedBy(String obstacle) {
        String why = kernel.name + " " + obstacle;
        Kernel known = obstructed;
        if (known == null || !known.whyJava().equals(why)) obstructed = known = Kernel.inJava(kernel.name, why);
        return known;
    }

    /** Whether binding copies or scans data, so that it should not be done again for each part of a range. */
    boolean copies() {
        return hasCode() && bindingCost != null && !bindingCost.isFixed();
    }

    /** What the code's memory accesses allow threads to share. It is worked out when first asked for. */
    public Independence independence() {
        Independence known = independence;
        if (known == null) {
            independence = known =
                    Independence.of(Objects.requireNonNull(kernel.compilation).scalarProgram());
        }
        return known;
    }

    Forecast forecast(Call call) {
        long bytes = bindingCost == null ? 0 : bindingCost.bytes(call.values());
        return new Forecast(Objects.requireNonNull(kernel.compilation), plan(), call, bytes);
    }

    /** Whether its calls could take noticeably longer than plain Java's. */
    boolean mayLose() {
        return plan().reads() > FEW_READS || copies() || (hasCode() && repeats() && !isSureToWin());
    }

    /** Timing a kernel with inexact Math takes copies of its methods, which one that runs in lanes need not pay for. */
    private boolean isSureToWin() {
        Compilation compilation = Objects.requireNonNull(kernel.compilation);
        return usesInexactMath() && compilation.lanes() > 1 && !fetchesInLoop();
    }

    /** The likeliest reason why its calls lose to Java, with a remedy; empty if nothing stands out. */
    String overhead() {
        Kernel other = obstructed;
        Refusal redo = site.commonestCause();
        if (other != null) return other.whyJava();
        if (redo != null) return "it too often reaches what only Java can do.\n" + redo.getMessage();
        if (copies()) {
            return "each call must copy objects' fields, rows, a boolean[], a BitSet or a string\n"
                    + "  A flat array of numbers needs no copy.";
        }
        if (fetchesInLoop()) {
            return "it does little with each row of a nested array\n"
                    + "  Use one flat array, or make the innermost loop run along a row.";
        }
        if (plan().reads() <= FEW_READS) return "";
        return "each call must read and check " + plan().reads() + " fields and elements\n"
                + "  Keep the data in primitive arrays.";
    }

    /** Its binder, once it is hot. */
    @Nullable
    MethodHandle binder() {
        return binder;
    }

    /** Makes its binder, if it has none and can have one. */
    void heatUp() {
        if (binder != null || staysCold) return;
        boolean throwsAtEachCall = !hasCode() && site.options.strict() && !site.options.isOff();
        try {
            if (!throwsAtEachCall && !VersionCache.isGuest(this)) {
                binder = BinderWriter.write(plan(), this, site.root.type, hasCode() ? null : java());
            }
        } catch (RuntimeException | LinkageError e) {
            Trace.fellBack(
                    kernel.name,
                    Compiler.failure("the binder of " + kernel.name, e).whyJava());
        }
        staysCold = binder == null;
    }

    private MethodHandle java() {
        return runsInCopies && !site.isReentry() ? site.selector.chain().java() : site.root.java();
    }

    @Override
    public void noteProgress() {
        kernel.noteProgress();
    }

    /** Marks it as used. Time is counted in compiles, so that threads which share a version seldom write to it. */
    @Override
    public void touch() {
        if (isUpToDate) return;
        isUpToDate = true;
        lastUsed = site.selector.compiles();
    }

    /** Tells it that the site has compiled again. */
    void age() {
        isUpToDate = false;
    }

    int lastUsed() {
        return lastUsed;
    }

    /** Whether it can take no more calls, because a class was redefined or one of its constants was collected. */
    boolean isDead() {
        if (kernel.isOutdated()) return true;
        if (assumed == null) return false;
        for (AccessPath path : assumed.paths()) {
            if (path.source == AccessPath.Source.CONSTANT && path.constant() == null) return true;
        }
        return false;
    }

    @Override
    public @Nullable Object finish(Call call) throws Throwable {
        return new Invocation(site, call.arguments).finish(this, call);
    }
}
