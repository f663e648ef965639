package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Translation.Slot;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Value;
import dev.culebra.staging.Column;
import dev.culebra.staging.StagingArea;
import dev.culebra.staging.StagingArea.Misfit;
import dev.culebra.staging.StagingPlan;
import dev.culebra.translate.heap.StagedSources.Container;
import dev.culebra.translate.heap.StagedSources.Part;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.SourceFacts;
import dev.culebra.translate.state.StagedValues;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Ends a walk that has staged something, by adding the paths that stage a call's data. They are one chain: open an area,
 * give it the containers and the outsiders, and fill it. The translation assumes that the fill succeeds.
 */
public final class StagingPaths {
    private record FetchedRow(Value fetch, SourceFacts source, double bytesToStage) {}

    /** A larger matrix comes from main memory, where one pass over a copy takes longer than Java's over the rows. */
    private static final int CACHE_BYTES = 10 << 20;

    /** An earlier walk has fetched a source's rows, and has shown that a copy would be better. */
    private static final Fact<SourceFacts> REPAYS_COPY = new Fact<>();

    private static final Fact<Void> LIST_VIEWS = new Fact<>();

    private final List<FetchedRow> fetched = new ArrayList<>();
    private boolean storesRows;

    /** For each key and path that {@link #noteInPlace} was given, this tells whether the use writes. */
    private final Map<List<Object>, Boolean> inPlace = new LinkedHashMap<>();

    private final Findings findings;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final OutsideValues outside;
    private final StagedValues staged;
    private final StagedSources sources;
    private final FrozenArrays frozenArrays;

    public StagingPaths(
            Findings findings,
            PathTable paths,
            FrameLayout frameLayout,
            OutsideValues outside,
            StagedValues staged,
            StagedSources sources,
            FrozenArrays frozenArrays) {
        this.findings = findings;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.outside = outside;
        this.staged = staged;
        this.sources = sources;
        this.frozenArrays = frozenArrays;
    }

    /**
     * Records a use of a bound object in place, which a staged copy of the same object must not collide with.
     *
     * @param key a field, or {@code Object[]} for the references in an array or a list
     */
    void noteInPlace(Object key, Bound object, boolean isWrite) {
        storesRows |= isWrite && key == Object[].class;
        List<Object> use = List.of(key, paths.pathOf(object));
        inPlace.put(use, isWrite || inPlace.getOrDefault(use, false));
    }

    /** Records the fetch of a row from a matrix that could be staged instead. */
    void noteFetch(Value fetch, SourceFacts source, double bytesToStage) {
        if (bytesToStage <= StagingPlan.MAX_BYTES) fetched.add(new FetchedRow(fetch, source, bytesToStage));
    }

    boolean repaysCopy(SourceFacts source) {
        return findings.holds(REPAYS_COPY, source);
    }

    private boolean findsRowsToCopy() {
        boolean hasFound = false;
        for (FetchedRow row : fetched) {
            RowUse use = RowUse.of(row.fetch);
            if (use == RowUse.REUSED || (use == RowUse.SUMMED && row.bytesToStage <= CACHE_BYTES))
                hasFound |= findings.learn(REPAYS_COPY, row.source);
        }
        return hasFound;
    }

    /** Tells whether an earlier walk has used a list that may be a view of an array into which it stored rows. */
    boolean hasListViews() {
        return findings.holds(LIST_VIEWS);
    }

    /** Tells whether the walk uses a list that may show the elements of an array, as {@code Arrays.asList} does. */
    private boolean usesListView() {
        for (AccessPath path : paths.all()) {
            if (paths.sampleOf(path) instanceof List<?> list && list.getClass() != ArrayList.class) return true;
        }
        return staged.plan().hasListsOtherThan(ArrayList.class);
    }

    /** After a refusal, has the next walk do without staging wherever there is another way. Tells whether there is. */
    public boolean findsOtherWay() {
        boolean hasFound = false;
        for (Container source : sources.all()) {
            if (source.facts().isAwkward
                    || !StagedSources.hasOtherWay(source.parts().getFirst().container())) continue;
            source.facts().isAwkward = true;
            hasFound = true;
        }
        return hasFound;
    }

    /** Adds the paths, and tries them on the sample call. Gives a restart if that must be translated another way. */
    public @Nullable Restart finish() {
        if (!findings.isStale() && ((storesRows && usesListView() && findings.learn(LIST_VIEWS)) || findsRowsToCopy()))
            return new Restart();
        if (sources.all().isEmpty() || findings.isStale()) return null;
        for (Container source : sources.all()) {
            Class<?> type = source.contents().type;
            if (!sources.poolOf(type).isEmpty() && sources.poolOf(type).addAll(outside.nestedArraysOf(type)))
                return new Restart();
        }
        if (staged.findsBetterLayout()) return new Restart();
        if (sources.hasStaleCopies()) return Restart.droppingPaths();
        StagingPlan plan = staged.plan();
        List<AccessPath> outsiders = new ArrayList<>(staged.outsiders());
        if (!addOutsiders(plan, outsiders)) return restartWithout(-1, Misfit.SHARED);
        plan.seal();

        AccessPath area = paths.step(PathStep.OPEN, paths.pathOf((Bound) paths.computed(plan, false)));
        for (Container source : sources.all()) {
            for (Part part : source.parts()) {
                area = paths.step(PathStep.CONTAINER, area, paths.pathOf(part.container()), part.start(), part.end());
            }
        }
        for (AccessPath width : staged.givenWidths()) area = paths.step(PathStep.GIVE, area, width);
        for (AccessPath outsider : outsiders) area = paths.step(PathStep.OUTSIDER, area, outsider);
        // A column is read only after the fill has been checked, because its path comes later.
        if (!paths.assumeTrue(paths.step(PathStep.FILL, area))) {
            StagingArea failed = (StagingArea) Objects.requireNonNull(paths.sampleOf(area));
            return restartWithout(failed.misfitSource(), Objects.requireNonNull(failed.misfit()));
        }
        if (paths.sampleOf(area) instanceof StagingArea filled && sources.shrinksStrips(filled))
            return Restart.droppingPaths();
        for (Column column : plan.columns()) {
            Integer slot = staged.slotIfUsed(column);
            if (slot != null)
                frameLayout.setPath(slot, paths.step(PathStep.COLUMN, area, paths.constant(column.number)));
        }
        return null;
    }

    /** Has the next walk do without the source that has this number, or without all if the number is negative. */
    private Restart restartWithout(int number, Misfit misfit) {
        for (Container source : sources.all()) {
            if (number >= 0 && source.contents().source() != number) continue;
            if (misfit == Misfit.TOO_LARGE) sources.noteTooLarge(source.facts(), source.strip() != null);
            else source.facts().misfit = misfit;
        }
        return Restart.droppingPaths();
    }

    /** Adds all that the kernel uses in place and that may be staged too. Gives false if some of it cannot be named. */
    private boolean addOutsiders(StagingPlan plan, List<AccessPath> outsiders) {
        for (Map.Entry<List<Object>, Boolean> use : inPlace.entrySet()) {
            if (plan.addOutsider(use.getKey().get(0), use.getValue()))
                outsiders.add((AccessPath) use.getKey().get(1));
        }
        if (plan.writes(Object[].class) && usesListView()) return false;
        for (Bound frozen : frozenArrays.all())
            if (plan.addOutsider(frozen.type, false)) outsiders.add(paths.pathOf(frozen));
        List<Slot> slots = frameLayout.slots();
        for (int k = 0; k < slots.size(); k++) {
            AccessPath path = slots.get(k).path();
            if (path == null) continue;
            Class<?> type = frameLayout.typeOf(k);
            if (type == MemorySegment.class) {
                if (!addSegment(plan, path, slots.get(k).isWritten(), outsiders)) return false;
            } else if (Primitives.isArray(type)) {
                if (plan.addOutsider(type, slots.get(k).isWritten())) outsiders.add(path);
            } else {
                addFetchedRows(plan, path, type, slots, outsiders);
            }
        }
        return true;
    }

    /** A segment on the heap is a view of some array, which it hides if it is read-only. */
    private boolean addSegment(StagingPlan plan, AccessPath path, boolean isWritten, List<AccessPath> outsiders) {
        if (paths.sampleOf(path) instanceof MemorySegment segment && segment.isNative()) return true;
        for (Object key : plan.keys()) {
            if (!(key instanceof Class<?> type) || !Primitives.isArray(type) || type == boolean[].class) continue;
            if (!isWritten && plan.writes(type)) return false;
            if (plan.addOutsider(type, isWritten)) outsiders.add(paths.step(PathStep.BASE, path));
        }
        return true;
    }

    /** Any row of a nested array in a slot is taken to be used as the fetched rows of its class are. */
    private void addFetchedRows(
            StagingPlan plan, AccessPath path, Class<?> nested, List<Slot> slots, List<AccessPath> outsiders) {
        Class<?> row = nested;
        while (!Primitives.isArray(row)) row = row.getComponentType();
        boolean isFetched = false;
        boolean isWritten = false;
        for (int k = 0; k < slots.size(); k++) {
            if (!frameLayout.isFetchedInto(k)) continue;
            isFetched |= frameLayout.typeOf(k) == nested.getComponentType();
            isWritten |= frameLayout.typeOf(k) == row && slots.get(k).isWritten();
        }
        if (isFetched && plan.addOutsider(row, isWritten)) outsiders.add(path);
        if (isFetched && plan.addOutsider(Object[].class, false)) outsiders.add(path);
    }
}
