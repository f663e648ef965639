package dev.culebra.engine;

import dev.culebra.bytecode.Assumption;
import dev.culebra.bytecode.Exit;
import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Refusal;
import dev.culebra.bytecode.Translation;
import dev.culebra.ir.Frame;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Segments;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call of a version, step by step and with boxed values. It is how every call runs until its version is hot, and
 * how a hot call ends if native code does anything but return. {@link #run} goes on until the code has left for good,
 * and keeps what it handed out; {@link #conclude} then does what is Java's to do. No code of the user's runs before
 * that, so a stack is never held by a thread that might block.
 */
final class Call {
    /** A result: an iteration was redone, and the arguments now describe the rest of the range. */
    static final Object MORE = new Object();

    final Version version;
    final @Nullable Object[] arguments;
    /** Each path's value, by id. */
    final @Nullable Object[] values;
    /** The assumption that does not hold for these arguments, if there is one. Later paths have not been read. */
    final @Nullable Assumption failed;

    private @Nullable Object[] slots = {};
    private @Nullable Object @Nullable [] shared;
    private int status;
    private long startedAt;
    private long result;
    private long[] words = {};
    private double[] partialSums = {};

    Call(Version version, @Nullable Object[] arguments, @Nullable Object[] values, @Nullable Assumption failed) {
        this.version = version;
        this.arguments = arguments;
        this.values = values;
        this.failed = failed;
    }

    private Translation translation() {
        return Objects.requireNonNull(version.translation);
    }

    /** What a slot holds when the call starts. */
    @Nullable
    Object slot(int number) {
        Path path = translation().slots().get(number).path();
        return path == null ? null : values[path.id];
    }

    /** Without trust, any mapped file is. With it, two views of one are: code tests for overlap by address. */
    boolean isUnsafeWithMappedFiles() {
        List<Translation.Slot> all = translation().slots();
        for (int k = 0; k < all.size(); k++) {
            MemorySegment mapped = mappedIn(k);
            if (mapped == null) continue;
            if (!version.site.options.trustsMappedFiles()) return true;
            for (int j = 0; j < all.size() && all.get(k).isWritten(); j++) {
                MemorySegment other = j == k ? null : mappedIn(j);
                if (other != null && Segments.aliasUnseen(mapped, other)) return true;
            }
        }
        return false;
    }

    private @Nullable MemorySegment mappedIn(int number) {
        if (!(slot(number) instanceof MemorySegment segment)) return null;
        Path source = Slots.sourceOf(translation().slots().get(number));
        return Segments.isMapped(segment, values[source.id]) ? segment : null;
    }

    /** Makes the copies that all of a parallel call's pieces use. */
    void prepareToShare() {
        shared = new Object[translation().slots().size()];
        for (int k = 0; k < shared.length; k++) {
            shared[k] = slot(k) instanceof boolean[] array ? Slots.bytesOf(array) : slot(k);
        }
    }

    /** A part of a range with the same binding, for this thread to run. */
    Call piece(@Nullable Object[] part) {
        @Nullable Object[] own = values.clone();
        for (Path path : translation().paths()) {
            if (path.source == Path.Source.ARGUMENT) own[path.id] = part[path.argument];
        }
        Call piece = new Call(version, part, own, null);
        piece.shared = shared;
        return piece;
    }

    /** Gives false, having done nothing, if there is no memory for a stack. */
    boolean run() {
        startedAt = System.nanoTime();
        try (Run run = version.executable().newRun()) {
            if (run == null) return false;
            List<Path> inputs = translation().inputs();
            for (int k = 0; k < inputs.size(); k++) run.setInput(k, Translation.bitsOf(values[inputs.get(k).id]));
            fillSlots(run);
            follow(run, run.start());
        }
        return true;
    }

    /** Takes over a run that a hot call started. */
    void takeOver(Run started, int firstStatus) {
        try (Run run = started) {
            startedAt = System.nanoTime();
            fillSlots(run);
            follow(run, firstStatus);
        }
    }

    private void fillSlots(Run run) {
        slots = new Object[translation().slots().size()];
        for (int k = 0; k < slots.length; k++) {
            if (shared == null) {
                fill(run, k, slot(k));
            } else {
                slots[k] = slot(k);
                run.setSlot(k, shared[k] instanceof MemorySegment segment ? Segments.lend(segment) : shared[k]);
            }
        }
    }

    private void fill(Run run, int slot, @Nullable Object contents) {
        slots[slot] = contents;
        MemorySegment passed = run.setSlot(slot, contents);
        if (contents instanceof boolean[] || translation().slots().get(slot).isCopy()) {
            version.overhead.noteCopy(passed.byteSize(), work());
        }
    }

    private long work() {
        return version.site.root.work(arguments);
    }

    private void follow(Run run, int firstStatus) {
        status = run.pastPolls(firstStatus);
        if (isFetching()) fetchRows(run);
        result = run.frame.get(Frame.RESULT);
        words = new long
                [status >= 0 ? Frame.MAX_OUTPUTS : translation().fields().size()];
        if (words.length > 0) run.frame.get(Frame.output(0), words);
        if (status >= 0
                && version.site.root instanceof RangeRoot range
                && range.operation == RangeOperation.SUM_DOUBLE) {
            partialSums = new double[Frame.PARTIAL_SUMS];
            for (int k = 0; k < partialSums.length; k++) {
                partialSums[k] = Double.longBitsToDouble(run.frame.get(Frame.SUMS + k));
            }
        }
    }

    private boolean isFetching() {
        return status >= 0 && translation().exits().get(status) instanceof Exit.Fetch;
    }

    /** Goes on until the code leaves for good. */
    private void fetchRows(Run run) {
        try (Mirrors mirrors = new Mirrors(version.kernel, run, slots)) {
            while (status == Frame.POLLED || isFetching()) {
                if (status != Frame.POLLED) fetchRow(run, mirrors);
                Safepoint.allow();
                status = run.resume();
                mirrors.catchUp();
            }
        }
    }

    private void fetchRow(Run run, Mirrors mirrors) {
        Object matrix = slots[(int) run.frame.get(Frame.output(1))];
        int index = (int) run.frame.get(Frame.output(2));
        Object row = ((Exit.Fetch) translation().exits().get(status)).contents(matrix, index);
        fill(run, (int) run.frame.get(Frame.output(0)), row);
        if (matrix != null && row != null) mirrors.noteFetch(matrix, index, row);
        version.overhead.noteFetch();
    }

    long nanosSinceStart() {
        return System.nanoTime() - startedAt;
    }

    boolean hasReturned() {
        return status == Frame.RETURNED;
    }

    /** Gives the call's boxed result or {@link #MORE}, or throws what the call throws. */
    @Nullable
    Object conclude() throws Throwable {
        Translation translation = translation();
        Exit exit = status >= 0 ? translation.exits().get(status) : null;
        if (exit instanceof Exit.Redo redo) return redo(redo);
        translation.writeBack(values, words);
        if (status == Frame.OVERFLOWED) throw new StackOverflowError();
        if (exit != null) version.overhead.noteExit();
        if (exit instanceof Exit.Return object) return object.result(new Exit.Values(values, slots, words));
        if (exit instanceof Exit.Throw thrown) {
            if (Trace.isOn()) Trace.exit(version.kernel, "throws");
            throw thrown.exception(new Exit.Values(values, slots, words));
        }
        return box(result);
    }

    long resultBits() {
        return result;
    }

    @Nullable
    Object box(long resultBits) {
        Class<?> type = translation().resultType();
        return type == void.class ? null : Translation.box(type, resultBits);
    }

    private @Nullable Object redo(Exit.Redo redo) throws Throwable {
        Site site = version.site;
        Refusal cause = redo.cause();
        int own = translation().fields().size();
        if (Trace.isOn()) {
            String what = redo.isIteration() ? "redoes index " + (int) words[own] : "redoes the call";
            Trace.exit(version.kernel, what + " in Java: " + (cause == null ? "it throws" : cause.summary()));
        }
        version.overhead.noteRedo(cause, redo.isIteration() ? 0 : nanosSinceStart());
        if (cause != null && cause.isTemporary()) site.versions.retry(version);
        if (!redo.isIteration()) return site.root.runInJava(arguments);
        translation().writeBack(values, words);
        ((RangeRoot) site.root).redo(arguments, (int) words[own], words[own + 1], partialSums);
        return MORE;
    }
}
