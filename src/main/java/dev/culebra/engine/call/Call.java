package dev.culebra.engine.call;

import dev.culebra.binding.Assumption;
import dev.culebra.binding.Departure;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Recipe;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Primitives;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.code.Run;
import dev.culebra.engine.code.SlotContents;
import dev.culebra.ir.Frame;
import dev.culebra.runtime.Safepoint;
import dev.culebra.runtime.Segments;
import dev.culebra.runtime.Stack;
import dev.culebra.staging.StagingArea;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call, which interprets a {@link CallPlan} with boxed values. Every call runs this way until its version is hot, and
 * a hot call ends this way if native code does anything but return.
 *
 * <p>{@link #run} goes on until the code has left for good, and keeps what it handed out. {@link #conclude} then does
 * what is Java's to do. No code of the user's runs before that, so a thread that might block never holds a stack.
 */
public final class Call {
    /** The status of a run that was dropped before it had any effect. */
    private static final int ABANDONED = Integer.MIN_VALUE;

    public final @Nullable Object[] arguments;

    private final CallPlan plan;
    private final @Nullable Object[] values;
    /** The step at which binding stopped, if it did. Later values have not been read. */
    private final @Nullable BindStep failed;

    /** What each slot holds, as the last fetch left it. */
    private @Nullable Object[] slots = {};

    /** This is null once the call has given it up, and in a piece, which only shares that of the whole call. */
    private @Nullable StagingArea area;

    private boolean hasWrittenBack;

    private int status;
    private long result;
    private long[] outputs = {};
    private long[] partialSums = {};
    private Map<Long, Object> stackArrays = Map.of();

    Call(CallPlan plan, @Nullable Object[] arguments, @Nullable Object[] values, @Nullable BindStep failed) {
        this.plan = plan;
        this.arguments = arguments;
        this.values = values;
        this.failed = failed;
        if (failed == null && plan.stagingArea >= 0 && values[plan.stagingArea] instanceof StagingArea filled)
            area = filled;
    }

    /** Whether the call is the plan's own. If it is not and no assumption failed, a class has been redefined. */
    public boolean meetsAssumptions() {
        return failed == null || !failed.obstacle().isEmpty();
    }

    /** The assumption that these arguments break, or null if they meet them all. */
    public @Nullable Assumption failedAssumption() {
        return failed instanceof BindStep.Check check ? check.assumption() : null;
    }

    /** Why native code may not run although the assumptions hold; empty if it may. */
    public String obstacle() {
        return failed == null ? "" : failed.obstacle();
    }

    /** Each path's value, by id. */
    public @Nullable Object[] values() {
        return values;
    }

    /** The bits of an input word. */
    public long input(int index) {
        return Translation.bitsOf(values[plan.inputValues.get(index)]);
    }

    /** What a slot holds when the call starts. */
    public @Nullable Object slot(int number) {
        int value = plan.slotValues.get(number);
        return value < 0 ? null : values[value];
    }

    /** The same binding with other primitive arguments, for this thread to run while the caller's thread waits. */
    public Call piece(@Nullable Object[] part) {
        @Nullable Object[] own = values.clone();
        for (BindStep step : plan.binding) {
            if (step instanceof BindStep.Argument) step.run(part, own);
        }
        for (int value : plan.slotValues) {
            if (value >= 0 && own[value] instanceof MemorySegment segment) own[value] = Segments.lend(segment);
        }
        Call piece = new Call(plan, part, own, null);
        piece.area = null;
        return piece;
    }

    /** Runs the plan's code. Gives false, having done nothing, if there is no memory for a stack. */
    public boolean run() {
        try (Run run = plan.code().newRun()) {
            if (run == null) return false;
            for (FrameStep step : plan.filling) step.run(run, values);
            follow(run, start(run));
        }
        return true;
    }

    private static int start(Run run) {
        try {
            return run.start();
        } catch (IllegalStateException closed) {
            // Another thread has closed an arena since the call was bound.
            return ABANDONED;
        }
    }

    /** Takes over the run that a binder started, and gives its stack back. Without {@code slots}, none has changed. */
    public static Call takeOver(
            CallPlan plan,
            Stack stack,
            int status,
            @Nullable Object[] arguments,
            @Nullable Object[] values,
            @Nullable Object @Nullable [] slots) {
        Call call = new Call(plan, arguments, values, null);
        call.slots = slots != null ? slots : call.firstSlots();
        try (Run run = ((NativeCode) plan.code()).runOn(stack, status)) {
            for (int k = 0; k < call.slots.length; k++) run.setSlot(k, call.slots[k]);
            call.follow(run, status);
        }
        return call;
    }

    private void follow(Run run, int firstStatus) {
        status = firstStatus;
        if (status != Frame.RETURNED) resumeUntilDone(run);
        if (status == Frame.OVERFLOWED && !plan.stores()) status = ABANDONED;
        result = run.frame.get(Frame.RESULT);
        Exit exit = exit();
        outputs = words(run, Frame.output(0), plan.writeBacks.size() + (exit == null ? 0 : exit.ownWords()));
        if (exit == null) return;
        boolean isInIteration = exit instanceof Exit.Resume resume ? resume.isInIteration() : exit instanceof Exit.Redo;
        if (isInIteration) partialSums = words(run, Frame.SUMS, Frame.PARTIAL_SUMS);
        if (!exit.stackArrays().isEmpty()) copyStackArrays(run, exit.stackArrays());
    }

    /** An array that is only one option of a choice has no address unless it was chosen. */
    private void copyStackArrays(Run run, List<Recipe.OnStack> arrays) {
        stackArrays = new HashMap<>();
        for (Recipe.OnStack array : arrays) {
            long address = outputs[array.address()];
            if (address == 0 || stackArrays.containsKey(address)) continue;
            int length = (int) outputs[array.length()];
            MemorySegment bytes = run.stackMemory(address, (long) length * Primitives.elementOf(array.element()).bytes);
            stackArrays.put(address, SlotContents.arrayOf(array.element(), length, bytes));
        }
    }

    private static long[] words(Run run, int first, int count) {
        long[] words = new long[count];
        if (count > 0) run.frame.get(first, words);
        return words;
    }

    private @Nullable Object[] firstSlots() {
        @Nullable Object[] first = new Object[plan.slotValues.size()];
        for (int k = 0; k < first.length; k++) first[k] = slot(k);
        return first;
    }

    private void resumeUntilDone(Run run) {
        if (slots.length == 0) slots = firstSlots();
        while (status == Frame.POLLED || exit() instanceof Exit.Fetch || exit() instanceof Exit.Put) {
            if (exit() instanceof Exit.Put) Resumer.putRow(run.frame, slots);
            if (exit() instanceof Exit.Fetch fetch) fetch(fetch, run);
            Safepoint.allow();
            status = resume(run);
        }
    }

    private int resume(Run run) {
        try {
            return run.resume();
        } catch (IllegalStateException closed) {
            // Another thread has closed an arena during the pause. Java's own access would throw the same.
            if (plan.stores()) throw closed;
            return ABANDONED;
        }
    }

    private void fetch(Exit.Fetch fetch, Run run) {
        int slot = (int) run.frame.get(Frame.output(0));
        Object matrix = slots[(int) run.frame.get(Frame.output(1))];
        int index = (int) run.frame.get(Frame.output(2));
        Object row = fetch.contents(matrix, index);
        slots[slot] = row;
        run.setSlot(slot, row);
    }

    /** The exit by which the code left, if it left by one. */
    public @Nullable Exit exit() {
        return status >= 0 ? plan.exits.get(status) : null;
    }

    public int exitNumber() {
        return status;
    }

    public boolean hasReturned() {
        return status == Frame.RETURNED;
    }

    /** Whether the run had no effect and no result, so that Java must make the whole call. */
    public boolean isVoid() {
        return status == ABANDONED || (exit() instanceof Exit.Redo redo && !redo.isIteration());
    }

    /** The bits of what the code returned. */
    public long resultBits() {
        return result;
    }

    /** One of the words that an exit hands out after the fields. */
    public long exitWord(int index) {
        return outputs[plan.writeBacks.size() + index];
    }

    /** The frame's partial sums, as an exit that redoes an iteration left them. */
    public double[] partialSums() {
        double[] sums = new double[partialSums.length];
        for (int k = 0; k < sums.length; k++) sums[k] = Double.longBitsToDouble(partialSums[k]);
        return sums;
    }

    /** Writes back what the code has changed in the staged data. For a call that ran in pieces, that is once all have left. */
    public void writeBackStaged() {
        if (area != null && !hasWrittenBack) area.writeBack();
        hasWrittenBack = true;
    }

    /** Gives the index at which a range runs out of staged data, or the largest int if it never does. */
    public int stripEnd() {
        return plan.stripEnd < 0 ? Integer.MAX_VALUE : (int) Translation.bitsOf(values[plan.stripEnd]);
    }

    /** Estimates what staging costs this call. */
    public double stagingNanos() {
        return area == null ? 0 : area.nanos();
    }

    private void closeArea() {
        if (area != null) area.close();
        area = null;
    }

    /** Writes back the fields and the staged data that the code changed. */
    public void writeBack() throws Throwable {
        writeBackStaged();
        for (WriteBack field : plan.writeBacks) field.run(outputs, values);
    }

    /** Lets go of the copies and the arrays that were made for the run, since Java is about to make its own. */
    public void release() {
        closeArea();
        Arrays.fill(values, null);
        Arrays.fill(slots, null);
    }

    /** Ends a call that needs no redo. Gives its boxed result, or throws what it throws. */
    public @Nullable Object conclude() throws Throwable {
        writeBack();
        if (status == Frame.OVERFLOWED) throw new StackOverflowError();
        Exit exit = exit();
        if (exit instanceof Exit.Throw thrown) throw thrown.exception(handedOut());
        Object made = exit instanceof Exit.Return object ? object.result(handedOut()) : box(result);
        closeArea();
        return made;
    }

    /** Makes the frames from which Java goes on. */
    public Departure departure(Exit.Resume exit) throws Throwable {
        Departure departure = exit.departure(handedOut());
        closeArea();
        return departure;
    }

    private Exit.Values handedOut() {
        return new Exit.Values(values, slots, outputs, stackArrays);
    }

    /** Boxes the bits of a result. */
    public @Nullable Object box(long bits) {
        return plan.resultType == void.class ? null : Translation.box(plan.resultType, bits);
    }
}
