package dev.culebra.engine.compile;

import dev.culebra.binding.Translation;
import dev.culebra.classfile.Edition;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.trace.Trace;
import dev.culebra.ir.Span;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What became of one attempt to compile: the code, and the facts behind reports, warnings and the trace. */
public final class Kernel {
    /** After so many calls or indices in a row that Java redid, a report no longer calls the kernel native. */
    private static final int REDOS_TO_COUNT_AS_JAVA = 8;

    /** The reasons for having no code that the engine treats apart. */
    private enum Absence {
        ORDINARY,
        AWAITED,
        NO_BACK_END
    }

    /** What a report shows of code that no {@link Compilation} has made. */
    record StencilFacts(InstructionSet isa, int lanes, Supplier<List<Span>> assembly) {}

    public final String name;
    /** Absent for a ready-made program, and where the front end refused. */
    public final @Nullable Translation translation;
    /** Absent where there is no code. */
    public final @Nullable Compilation compilation;

    /** The state of the classes that it was made from; absent if it was made from none. */
    public final @Nullable Edition edition;

    final long translationNanos;
    /** Why there is no code; empty if there is. */
    private final String obstacle;

    private final @Nullable Throwable cause;

    // A factory sets these two before the kernel is shared.
    private Absence absence = Absence.ORDINARY;

    @Nullable
    StencilFacts stencils;

    /** Why {@code fastMath} was asked for in vain; empty otherwise. */
    String whyExact = "";

    private @Nullable Supplier<Preview> previewSource;
    private @Nullable Preview preview;

    private volatile String whySetAside = "";
    private volatile String whyInOrder = "";
    private volatile @Nullable Kernel successor;
    // These two are counted without locks, since a lost update does no harm.
    private final long[] timesTaken;
    private int redosInARow;

    Kernel(
            String name,
            @Nullable Edition edition,
            @Nullable Translation translation,
            long translationNanos,
            @Nullable Compilation compilation,
            String obstacle,
            @Nullable Throwable cause) {
        this.name = name;
        this.edition = edition;
        this.translation = translation;
        this.translationNanos = translationNanos;
        this.compilation = compilation;
        this.obstacle = obstacle;
        this.cause = cause;
        this.timesTaken = new long[translation == null ? 0 : translation.exits().size()];
    }

    public static Kernel inJava(String name, String obstacle) {
        return new Kernel(name, null, null, 0, null, obstacle, null);
    }

    /** Stands for a kernel that the background thread has yet to compile, and will hand over to it. */
    public static Kernel awaited(String name) {
        Kernel kernel = inJava(name, name + " runs as Java while another thread compiles it");
        kernel.absence = Absence.AWAITED;
        return kernel;
    }

    static Kernel withoutBackEnd(String name, InstructionSet ceiling) {
        Kernel kernel = inJava(name, "cannot compile " + name + ": " + Host.obstacleUnder(ceiling));
        if (ceiling != InstructionSet.JAVA) kernel.absence = Absence.NO_BACK_END;
        return kernel;
    }

    /** A kernel whose code was put together from stencils, for a report. */
    public static Kernel ofStencils(
            String name, InstructionSet isa, int lanes, long nanos, Supplier<List<Span>> assembly) {
        Kernel kernel = new Kernel(name, null, null, nanos, null, "", null);
        kernel.stencils = new StencilFacts(isa, lanes, assembly);
        return kernel;
    }

    public boolean isAwaited() {
        return absence == Absence.AWAITED;
    }

    /** Whether it is this machine, and nothing about the kernel, that keeps it from having code. */
    public boolean lacksBackEnd() {
        return absence == Absence.NO_BACK_END;
    }

    /** Says how to find out what a machine with a back end would make of it. That is done when a report is first read. */
    public synchronized void offerPreview(Supplier<Preview> source) {
        if (preview == null) previewSource = source;
    }

    synchronized @Nullable Preview preview() {
        if (previewSource != null) preview = previewSource.get();
        previewSource = null;
        return preview;
    }

    /** Whether a class that it was made from has been redefined since. */
    public boolean isOutdated() {
        return edition != null && edition.isOutdated();
    }

    /** The front end's refusal, if that is why there is no code. */
    public @Nullable Refusal refusal() {
        return cause instanceof Refusal refusal ? refusal : null;
    }

    /** The fault or the failure of the machine behind a kernel without code, if there was one. */
    public @Nullable Throwable failure() {
        return cause instanceof Refusal ? null : cause;
    }

    /** Why its calls go to Java; empty if they go to its code. */
    public String whyJava() {
        return obstacle.isEmpty() ? whySetAside : obstacle;
    }

    /** Records why calls go to Java although there is code. An empty reason says that they no longer do. */
    public void setAside(String why) {
        whySetAside = why;
    }

    String whyInOrder() {
        return whyInOrder;
    }

    /** Records why {@code parallel()} last ran it on one thread; empty if it did not. */
    public void ranInOrder(String why) {
        whyInOrder = why;
    }

    /** Records that Java had to take over a call or an index of which native code had done next to nothing. */
    public void noteRedo() {
        if (redosInARow < REDOS_TO_COUNT_AS_JAVA) redosInARow++;
    }

    /** Records that its code finished a call or an index. Threads that share a hot kernel seldom write here. */
    public void noteProgress() {
        if (redosInARow != 0) redosInARow = 0;
    }

    public void noteExit(int number) {
        timesTaken[number]++;
    }

    public long timesTaken(int exit) {
        return timesTaken[exit];
    }

    boolean isAlwaysRedone() {
        return redosInARow >= REDOS_TO_COUNT_AS_JAVA;
    }

    /** Makes this kernel's reports follow the one that has taken over its calls. */
    public void handOverTo(Kernel next) {
        if (next.latest() != this) successor = next;
    }

    Kernel latest() {
        Kernel latest = this;
        for (Kernel next = successor; next != null; next = next.successor) latest = next;
        return latest;
    }

    /** The time that it and the kernels which have taken over from it took to compile. */
    long compileNanosSince() {
        long nanos = 0;
        for (Kernel each = this; each != null; each = each.successor) nanos += each.compileNanos();
        return nanos;
    }

    public long compileNanos() {
        return translationNanos + (compilation == null ? 0 : compilation.totalNanos());
    }

    public void warn() {
        if (lacksBackEnd()) Host.noteLackOfBackEnd();
        else Trace.warn(whyJava(), failure());
    }

    /** What a strict engine throws in place of running it as Java. */
    public RuntimeException exception(Options options) {
        return options.api().refusal(whyJava(), failure());
    }
}
