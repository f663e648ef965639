package dev.culebra.engine.call;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Edition;
import dev.culebra.engine.code.Executable;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one description of a call: what Java reads and checks, how it fills the frame, which code runs, and what is written
 * back. A {@link Call} interprets it, and a {@link BinderWriter} turns it into a method once it is hot.
 *
 * <p>The steps work on numbered values. A translation's paths come first, under their own ids.
 */
public final class CallPlan {
    /** More reads than this, with their checks, make a method that is too large for HotSpot to compile. */
    private static final int MAX_READS_IN_BINDER = 400;

    final List<BindStep> binding = new ArrayList<>();
    final List<FrameStep> filling = new ArrayList<>();
    final List<WriteBack> writeBacks = new ArrayList<>();
    final List<Exit> exits;
    /** The value that each slot starts with; -1 where it starts empty. */
    final List<Integer> slotValues = new ArrayList<>();
    /** The type of each slot: {@code MemorySegment}, {@code Object[]}, or an array of primitives. */
    final List<Class<?>> slotTypes = new ArrayList<>();
    /** The value of each input word. */
    final List<Integer> inputValues = new ArrayList<>();

    final Class<?> resultType;
    /** The kernel's name, for the trace. */
    final String name;

    /** The value that is the call's {@link StagingArea}; -1 if nothing is staged. */
    int stagingArea = -1;

    /** The value that is the end of a range's staged strip; -1 if there is none. */
    int stripEnd = -1;

    int valueCount;

    private final @Nullable Executable code;
    private int reads;
    private boolean stores;
    boolean writesStaged;

    private CallPlan(String name, @Nullable Executable code, Class<?> resultType, List<Exit> exits, int valueCount) {
        this.name = name;
        this.code = code;
        this.resultType = resultType;
        this.exits = exits;
        this.valueCount = valueCount;
    }

    /** The plan for calling a translated method's code. */
    public static CallPlan of(
            String name,
            @Nullable Edition edition,
            Translation translation,
            Executable code,
            boolean trustsMappedFiles,
            boolean isStrict) {
        List<AccessPath> paths = translation.paths();
        CallPlan plan = new CallPlan(name, code, translation.resultType(), translation.exits(), paths.size());
        plan.readAndCheck(edition, paths, translation.assumptions());
        for (AccessPath path : paths) {
            if (path.opensStagingArea()) plan.stagingArea = path.id;
            if (path.endsStrip()) plan.stripEnd = path.id;
        }
        for (Exit exit : translation.exits()) plan.stores |= exit instanceof Exit.Put;
        plan.writesStaged = translation.writesStagedData();
        for (AccessPath input : translation.inputs()) plan.addInput(input.id);
        for (Translation.WrittenField field : translation.fields()) {
            plan.writeBacks.add(new WriteBack(plan.writeBacks.size(), field));
        }
        List<Translation.Slot> segments = new ArrayList<>();
        for (Translation.Slot slot : translation.slots()) {
            if (slot.type() == MemorySegment.class && slot.path() != null) segments.add(slot);
        }
        for (Translation.Slot segment : segments) plan.requireSafe(segment, segments, trustsMappedFiles, isStrict);
        for (Translation.Slot slot : translation.slots()) {
            plan.stores |= slot.isWritten();
            plan.addSlot(slot.path() == null ? -1 : slot.path().id, slot.type());
        }
        return plan;
    }

    /**
     * A plan that only tells whether a call meets a translation's assumptions, and runs no code. With no translation it
     * takes every call. Checks that would copy or scan an array are left out.
     */
    public static CallPlan guardsOf(@Nullable Edition edition, @Nullable Translation translation) {
        List<AccessPath> all = translation == null ? List.of() : translation.paths();
        boolean[] isCostly = new boolean[all.size()];
        for (AccessPath path : all) isCostly[path.id] = path.isCostly() || anyOf(path.operands, isCostly);

        boolean[] isNeeded = new boolean[all.size()];
        List<Assumption> assumptions = new ArrayList<>();
        for (Assumption assumption : translation == null ? List.<Assumption>of() : translation.assumptions()) {
            if (anyOf(assumption.paths(), isCostly)) continue;
            assumptions.add(assumption);
            for (AccessPath path : assumption.paths()) isNeeded[path.id] = true;
        }
        List<AccessPath> needed = new ArrayList<>();
        for (AccessPath path : all.reversed()) {
            if (!isNeeded[path.id]) continue;
            needed.add(path);
            for (AccessPath operand : path.operands) isNeeded[operand.id] = true;
        }
        CallPlan plan = new CallPlan("", null, void.class, List.of(), all.size());
        plan.readAndCheck(edition, needed.reversed(), assumptions);
        return plan;
    }

    private static boolean anyOf(AccessPath[] paths, boolean[] isMarked) {
        for (AccessPath path : paths) {
            if (isMarked[path.id]) return true;
        }
        return false;
    }

    /** An assumption is checked as soon as its paths are read, since later reads rely on it. */
    private void readAndCheck(@Nullable Edition edition, List<AccessPath> paths, List<Assumption> assumptions) {
        if (edition != null) binding.add(new BindStep.Current(edition));
        int next = 0;
        for (AccessPath path : paths) {
            boolean isArgument = path.source == AccessPath.Source.ARGUMENT;
            binding.add(isArgument ? new BindStep.Argument(path.id, path.argument) : new BindStep.Read(path));
            if (path.source == AccessPath.Source.STEP) reads++;
            while (next < assumptions.size() && assumptions.get(next).after() == path.id) {
                binding.add(new BindStep.Check(assumptions.get(next++)));
            }
        }
    }

    private void requireSafe(
            Translation.Slot segment, List<Translation.Slot> all, boolean trustsMappedFiles, boolean isStrict) {
        if (!trustsMappedFiles)
            require(isStrict ? SegmentRule.NOT_SEEN_MAPPED : SegmentRule.NOT_MAPPED, segment, segment);
        if ((writesFields() || writesStaged) && code().mayPause()) require(SegmentRule.NOT_SHARED, segment, segment);
        if (!trustsMappedFiles || !segment.isWritten()) return;
        for (Translation.Slot other : all) {
            if (other != segment) require(SegmentRule.NOT_MAPPED_TWICE, segment, other);
        }
    }

    private void require(SegmentRule rule, Translation.Slot slot, Translation.Slot otherSlot) {
        AccessPath segment = Objects.requireNonNull(slot.path());
        AccessPath other = Objects.requireNonNull(otherSlot.path());
        binding.add(new BindStep.Require(rule, segment.id, sourceOf(segment).id, other.id, sourceOf(other).id));
        reads++;
    }

    /** What a segment is got from: a buffer, the object that holds it, or else the segment itself. */
    private static AccessPath sourceOf(AccessPath segment) {
        return segment.operands.length == 0 ? segment : segment.operands[0];
    }

    private void addInput(int value) {
        filling.add(new FrameStep.Input(inputValues.size(), value));
        inputValues.add(value);
    }

    private void addSlot(int value, Class<?> type) {
        int slot = slotValues.size();
        slotValues.add(value);
        Class<?> held = type.isArray() && !type.componentType().isPrimitive() ? Object[].class : type;
        slotTypes.add(held);
        filling.add(value < 0 ? new FrameStep.EmptySlot(slot) : new FrameStep.FilledSlot(slot, value, held));
    }

    /** Reads and checks a call's values. The call says whether it can go on. */
    public Call bind(@Nullable Object[] arguments) {
        @Nullable Object[] values = new Object[valueCount];
        for (BindStep step : binding) {
            if (!step.run(arguments, values)) return new Call(this, arguments, values, step);
        }
        return new Call(this, arguments, values, null);
    }

    Executable code() {
        return Objects.requireNonNull(code);
    }

    /** Whether the code may store into an array or a segment. If not, a call can be abandoned at any point. */
    public boolean stores() {
        return stores;
    }

    public boolean writesFields() {
        return !writeBacks.isEmpty();
    }

    /** How many captures, fields and elements each call reads. */
    public int reads() {
        return reads;
    }

    /** Whether the plan is likely to fit one method. */
    public boolean fitsBinder() {
        return reads + writeBacks.size() <= MAX_READS_IN_BINDER;
    }
}
