package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.AppendLog;
import dev.culebra.binding.AppendPlan;
import dev.culebra.binding.AppendPlan.Append;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Recipe;
import dev.culebra.binding.Translation.WrittenField;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.probe.ListViews;
import dev.culebra.translate.exit.AppendedValue;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.heap.Companions.Variable;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.SourceFacts;
import dev.culebra.translate.state.StagedValues;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Translates appending to a list or a {@code StringBuilder} into stores to its {@link AppendLog}. The list changes only
 * later, so this is only for one of which the kernel reads nothing but the size.
 */
public final class Appends implements CurrentPoint.Rewindable {
    private record Logged(Bound log, Append append) {}

    /** A log has a column with this number. */
    private static final Fact<Integer> COLUMN = new Fact<>();

    /** The kernel reads lists that it cannot tell from those that it appends to. */
    private static final Fact<Void> READS_UNNAMED_LISTS = new Fact<>();

    private static final String COUNT = "count";

    private final List<Logged> all = new ArrayList<>();
    private boolean appendsToList;
    private boolean readsView;

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final OutsideValues outside;
    private final ExitBuilder exits;
    private final StagedValues staged;
    private final Companions companions;

    public Appends(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            OutsideValues outside,
            ExitBuilder exits,
            StagedValues staged,
            Companions companions) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.outside = outside;
        this.exits = exits;
        this.staged = staged;
        this.companions = companions;
    }

    /**
     * Logs a call, which cannot throw.
     *
     * @param method takes the target and the argument
     */
    public void append(Bound target, MethodHandle method, Object argument) {
        Object value = argument instanceof Ref ref && !(ref instanceof Bound) ? outside.decided(ref) : argument;
        requireLoggable(target);
        AppendedValue made = exits.describeAppended(value, method.type().parameterType(1));
        appendsToList |= target.type != StringBuilder.class && !isPremade(target);
        Bound log = companions.of(target, AppendLog.class, PathCost.FIXED, (Object) new int[1]);

        Map<Integer, Value> entry = new LinkedHashMap<>();
        int[] used = new int[AppendLog.KINDS.size()];
        // The first column of ints is for the tags.
        used[0] = 1;
        for (Value word : made.words()) {
            int kind = AppendLog.KINDS.indexOf(word.type.kind);
            entry.put(kind + used.length * used[kind]++, word);
        }
        int tag = tagOf(log, new Append(method, made.recipe(), List.copyOf(entry.keySet())));
        Set<Integer> columns = findings.subjectsIn(log, COLUMN);
        if (tag > 0 || entry.isEmpty() || columns.contains(AppendLog.TAGS))
            entry.put(AppendLog.TAGS, here.b().i32(tag));
        if (columns.addAll(entry.keySet())) findings.markStale();
        store(log, entry, columns);
    }

    private void requireLoggable(Bound target) {
        String what = "appending to a " + Classes.nameOf(target.type);
        if (here.isInRecursion())
            throw new Refusal(
                    what + " in a recursive method",
                    "Fill an array with a count in the recursion, and copy from that afterwards.");
        if (target.type == StringBuilder.class) return;
        if (target.sample == AccessPath.UNKNOWN)
            throw new Refusal(what + " before any call has shown it", "Call the function once first.");
        if (factsOf(target).isRead || (findings.holds(READS_UNNAMED_LISTS) && !isPremade(target))) {
            throw new Refusal(
                    what + " whose elements the kernel may also read",
                    "Keep what is read back in an array, or append to a new list.");
        }
    }

    /** Tells whether it is a list that Java makes for the kernel, and that nothing from outside can lead to. */
    public boolean isPremade(Bound list) {
        return list.sample != AccessPath.UNKNOWN && factsOf(list).premadeAt != 0;
    }

    private SourceFacts factsOf(Bound list) {
        return findings.factsOfSource(Objects.requireNonNull(list.sample));
    }

    private int tagOf(Bound log, Append append) {
        List<Append> known = appendsTo(log);
        for (int tag = 0; tag < known.size(); tag++) {
            Append other = known.get(tag);
            boolean isAlike = other.method().type().equals(append.method().type())
                    && other.argument() instanceof Recipe.Word a
                    && append.argument() instanceof Recipe.Word b
                    && a.type() == b.type();
            if (isAlike) return tag;
        }
        all.add(new Logged(log, append));
        return known.size();
    }

    private List<Append> appendsTo(Bound log) {
        List<Append> appends = new ArrayList<>();
        for (Logged logged : all) if (logged.log == log) appends.add(logged.append);
        return appends;
    }

    private Variable countOf(Bound log) {
        return new Variable(log, COUNT, paths.constant(0), PathStep.handleOf(AppendLog.class, "drain"));
    }

    /** This counts the entries that have left the log because it was full. */
    private Variable drainedOf(Bound log) {
        return new Variable(log, "drained", paths.constant(0), null);
    }

    private Value slotOf(Bound log, int column) {
        AccessPath array = paths.step(AppendLog.class, "newColumn", paths.pathOf(log), paths.constant(column));
        return companions.slotOf(array, AppendLog.typeOf(column));
    }

    private void store(Bound log, Map<Integer, Value> entry, Set<Integer> columns) {
        Builder b = here.b();
        Variable room = new Variable(log, "capacity", paths.step(AppendLog.class, "capacity", paths.pathOf(log)), null);
        Value count = companions.read(countOf(log));
        Value capacity = companions.read(room);
        Value drained = companions.read(drainedOf(log));
        Diamond fits = Diamond.likely(b, b.op(Op.BELOW, count, capacity));
        if (fits.enterThen()) fits.give(count, capacity, drained);
        if (fits.enterElse()) {
            Value array = null;
            for (int column : columns) {
                Value request = b.op(Op.ADD, count, column);
                array = companions.ask(log, array == null ? b.op(Op.XOR, request, -1) : request, slotOf(log, column));
            }
            fits.give(
                    b.i32(0), b.emit(Op.LENGTH, Type.I32, Objects.requireNonNull(array)), b.op(Op.ADD, drained, count));
        }
        Value[] next = fits.join();
        Value index = next[0];
        companions.write(room, next[1]);
        companions.write(drainedOf(log), next[2]);
        here.noteStore();
        for (Map.Entry<Integer, Value> word : entry.entrySet()) {
            Access access = Access.indexed(Element.of(word.getValue().type.kind), Region.STAGED);
            b.store(access, slotOf(log, word.getKey()), index, word.getValue());
        }
        companions.write(countOf(log), b.op(Op.ADD, index, 1));
    }

    /** Gives the size of a list with what has been appended, or null if the kernel is not known to append to it. */
    public @Nullable Value sizeOf(Bound list) {
        if (companions.nameOf(list, AppendLog.class) == null) return null;
        Bound log = companions.of(list, AppendLog.class, PathCost.FIXED, (Object) new int[1]);
        Value before = outside.input(paths.step(AppendLog.class, "sizeBefore", paths.pathOf(log)));
        Value earlier = here.b().op(Op.ADD, before, companions.read(drainedOf(log)));
        return here.b().op(Op.ADD, earlier, companions.read(countOf(log)));
    }

    /** Records that the kernel reads a list. If it has logged appends to that, the next walk does not. */
    public void noteRead(Bound list) {
        readsView |= ListViews.isView(list.type);
        if (companions.nameOf(list, AppendLog.class) == null) return;
        factsOf(list).isRead = true;
        long site = factsOf(list).premadeAt;
        if (site != 0) findings.learn(Findings.NOT_PREMADE, site);
        throw Restart.droppingPaths();
    }

    /** Gives a restart if the kernel appends to a list that it may also reach through a view, or as an element. */
    public @Nullable Restart checkReads() {
        boolean mayClash = appendsToList && (readsView || staged.hasResizableLists());
        return mayClash && findings.learn(READS_UNNAMED_LISTS) ? Restart.droppingPaths() : null;
    }

    /** Adds the paths that give each log its plan, once staging has added its own. Gives the fields with those in place. */
    public List<WrittenField> finish(List<WrittenField> fields) {
        List<WrittenField> finished = new ArrayList<>(fields);
        for (int k = 0; k < fields.size() && !findings.isStale(); k++) {
            WrittenField field = fields.get(k);
            if (field.writer() != PathStep.handleOf(AppendLog.class, "drain")) continue;
            AccessPath log = Objects.requireNonNull(field.owner());
            AppendPlan plan = new AppendPlan(appendsTo(paths.bound(log, Object.class)));
            log = paths.step(AppendLog.class, "plan", log, paths.pathOf((Bound) paths.computed(plan, false)));
            for (int need : plan.needs()) log = paths.step(AppendLog.class, "give", log, pathOf(need));
            finished.set(k, new WrittenField(log, field.initial(), field.writer(), field.effect()));
        }
        return finished;
    }

    private AccessPath pathOf(int need) {
        for (AccessPath path : paths.all().reversed()) {
            if (need == AppendPlan.STAGING_AREA ? path.opensStagingArea() : path.id == need) return path;
        }
        throw new IllegalStateException("an appended object has no path");
    }

    @Override
    public int mark() {
        return all.size();
    }

    @Override
    public void rewind(int mark) {
        all.subList(mark, all.size()).clear();
    }
}
