package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathCost;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.staging.StagingArea.Misfit;
import dev.culebra.staging.StagingPlan;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.SourceFacts;
import dev.culebra.translate.state.Specialisations;
import dev.culebra.translate.state.StagedValues;
import java.lang.invoke.MethodHandle;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads the elements of arrays and lists from outside that are references. The index decides how:
 *
 * <ul>
 *   <li>At an index that is fixed for the call, the element is a bound object with a path of its own.
 *   <li>A loop over a few elements is unrolled, which fixes its index.
 *   <li>Any other loop has the elements staged: see {@link StagedSources}.
 *   <li>Rows stay in place, and are fetched as the kernel runs, where a copy would cost more or cannot be made,
 *       or where the kernel stores new ones.
 * </ul>
 */
public final class ElementAccess {
    /** A loop over a few channels is unrolled, since each of them is mostly long. */
    private static final int MAX_BOUND_ROWS = 4;

    /** A row that is longer than this costs more to copy than to fetch once. */
    private static final int MAX_BYTES_FOR_ONE_PASS = 1024;

    /** Each fetch takes a slot, and there are only so many. */
    private static final int MAX_SINGLE_FETCHES = 24;

    /** These containers have had an element read in place in this walk. */
    private final Set<SourceFacts> readInPlace = new HashSet<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final LoopNest loopNest;
    private final Specialisations specialisations;
    private final OutsideValues outside;
    private final StagedValues staged;
    private final ArrayMemory arrayMemory;
    private final ConstantHints hints;
    private final RefChooser chooser;
    private final RowFetches rowFetches;
    final RowStores rowStores;
    private final StagedSources sources;
    private final StagingPaths stagingPaths;

    public ElementAccess(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            FrameLayout frameLayout,
            LoopNest loopNest,
            Specialisations specialisations,
            OutsideValues outside,
            StagedValues staged,
            ArrayMemory arrayMemory,
            ConstantHints hints,
            RefChooser chooser,
            RowFetches rowFetches,
            StagedSources sources,
            StagingPaths stagingPaths) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.loopNest = loopNest;
        this.specialisations = specialisations;
        this.outside = outside;
        this.staged = staged;
        this.arrayMemory = arrayMemory;
        this.hints = hints;
        this.chooser = chooser;
        this.rowFetches = rowFetches;
        this.rowStores = new RowStores(here, findings, paths, arrayMemory, rowFetches, stagingPaths);
        this.sources = sources;
        this.stagingPaths = stagingPaths;
    }

    /** Gives an element of an array or a list that is decided and not null. The index has been checked. */
    public Ref elementOf(Ref outer, Value index) {
        if (outer instanceof Staged container) return staged.elementOf(container, index);
        if (outer instanceof Grid grid) {
            return new Grid(
                    grid.type.getComponentType(),
                    grid.flat,
                    grid.lengths,
                    grid.depth + 1,
                    arrayMemory.placeIn(grid, index),
                    grid.site);
        }
        if (outer instanceof Row row) {
            if (!joinsPool(row)) return fetch(row.type, row.slot, index);
            if (sources.poolOf(row.type).addAll(outside.nestedArraysOf(row.type))) throw new Restart();
            return sources.elementOf(row, index);
        }
        Bound bound = (Bound) outer;
        if (rowStores.receives(bound)) return fetch(bound.type, outside.slotOf(bound), index);
        SourceFacts facts = sources.factsOf(bound);
        // The copy of an element that is written must be the only one.
        if (!facts.written.isEmpty() && mayStage(bound)) return sources.elementOf(bound, index);
        Ref fixed = fixedElement(bound, index);
        if (fixed != null) return fixed;

        boolean holdsRows = Primitives.isArrayAtAnyDepth(bound.type);
        int size = sizeOf(bound);
        // Objects that cannot be staged since they repeat would only run into some limit if they were unrolled over.
        int few = bound.isHinted || (!mayStage(bound) && facts.misfit == null) ? Limits.OBJECTS : Limits.CHOICES;
        boolean isFew = size <= (!holdsRows ? few : bound.isHinted ? Limits.CHOICES : MAX_BOUND_ROWS);
        if (isFew && bound.isHinted && specialisations.canSpecialise(index))
            throw specialisations.restartWithConstant(index);
        LoopRetry unrolled = isFew ? hints.planUnrolling(index, size, true) : null;
        if (unrolled != null) throw unrolled;

        if ((holdsRows || size > Limits.CHOICES) && mayStage(bound) && paysToStage(bound, index)) {
            if (readInPlace.contains(facts)) findings.markStale();
            return sources.elementOf(bound, index);
        }
        readInPlace.add(facts);
        if (holdsRows && !isFew) {
            Row row = fetch(bound.type, outside.slotOf(bound), index);
            if (mayStage(bound)) stagingPaths.noteFetch(row.slot, facts, bytesToStage(bound, index));
            return row;
        }
        if (size <= Limits.CHOICES) return chooseAmongAll(bound, size, index);
        Bound listed = loopNest.isInside() && bound.sample instanceof List<?> list ? rowsOf(bound, list) : null;
        if (listed != null) return fetch(listed.type, outside.slotOf(listed), index);
        throw differentObjects(bound, facts);
    }

    private Row fetch(Class<?> outerType, Value outer, Value index) {
        return rowFetches.fetch(outerType, outer, index, rowStores.areStored(outerType.getComponentType()));
    }

    /** Stores a reference into an array that is in memory: a new row, or one of the array's own elements. */
    void store(Ref array, Value index, Ref value) {
        boolean mayBeStaged = array instanceof Bound bound && mayStage(bound);
        if (rowStores.tryStore(array, index, value, mayBeStaged)) return;
        SourceFacts facts = null;
        if (array instanceof Bound bound && mayBeStaged && isRepeated()) facts = sources.factsOf(bound);
        if (array instanceof Row row
                && joinsPool(row)
                && !sources.poolOf(row.type).isEmpty()) facts = findings.factsOfSource(row.type);
        if (facts != null && !(value instanceof Virtual) && value != Ref.NULL) {
            if (facts.written.add(Object[].class)) throw new Restart();
            if (sources.rearrange(array, index, value)) return;
        }
        // A row that moves to another matrix must be the row itself, so the next walk fetches it.
        if (value instanceof Staged row && RowStores.suits(Ref.classOf(array)) && staged.prefersOtherWay(row))
            throw new Restart();
        throw new Refusal(
                "a store of a reference into an array"
                        + (array instanceof Row row && row.isFresh ? "" : " from outside the kernel"),
                "Keep the object or its index in a local variable and store it after the loop, or store indices into an int[].");
    }

    /** The size comes from a path, which is read once: the program may be changing the list while it is compiled. */
    private int sizeOf(Bound container) {
        if (container.sample == AccessPath.UNKNOWN) return Integer.MAX_VALUE;
        if (container.type.isArray() || JdkClasses.isImmutable(container.type))
            return PathStep.size(Objects.requireNonNull(container.sample));
        return (int) Primitives.bitsOf(paths.sampleOf(paths.step(PathStep.SIZE, paths.pathOf(container))));
    }

    private boolean mayStage(Bound container) {
        if (container.sample == AccessPath.UNKNOWN || rowStores.receives(container)) return false;
        SourceFacts facts = sources.factsOf(container);
        return facts.misfit == null && !(facts.isAwkward && StagedSources.hasOtherWay(container));
    }

    private boolean isRepeated() {
        return loopNest.isInside() || here.isInRecursion() || frameLayout.fetchSlotCount() >= MAX_SINGLE_FETCHES;
    }

    private boolean paysToStage(Bound container, Value index) {
        SourceFacts facts = sources.factsOf(container);
        if (facts.isStaged) return true;
        if (!isRepeated() || sources.isMostlyUnused(container, index)) return false;
        long rowBytes = innermostBytes(container);
        if (bytesToStage(container, index) > StagingPlan.MAX_BYTES) {
            // Rows are better fetched than copied again at each pass.
            if (StagedSources.hasOtherWay(container)) return false;
            facts.needsStrips = true;
            if (sources.extentOf(container, index) * rowBytes > StagingPlan.MAX_BYTES) facts.misfit = Misfit.TOO_LARGE;
        }
        boolean passesOnce = loopNest.isInside() && !here.isInRecursion() && !hints.variesInInnerLoop(index);
        return facts.misfit == null
                && (stagingPaths.repaysCopy(facts) || !passesOnce || rowBytes <= MAX_BYTES_FOR_ONE_PASS);
    }

    /** Each row is taken to be as large as the one in the middle. */
    private double bytesToStage(Bound container, Value index) {
        double count = sources.extentOf(container, index);
        for (Object row = StagedSources.rowIn(container.sample); row != null; row = StagedSources.rowIn(row)) {
            if (row instanceof Object[] rows) count *= rows.length;
        }
        return count * innermostBytes(container);
    }

    private static long innermostBytes(Bound container) {
        long bytes = Long.BYTES;
        for (Object row = StagedSources.rowIn(container.sample); row != null; row = StagedSources.rowIn(row)) {
            if (!(row instanceof Object[])) bytes = PathCost.bytesIn(row);
        }
        return bytes;
    }

    /** Tells whether a variable holds one of some bound matrices, as where two are swapped, which are staged as one. */
    private boolean joinsPool(Row matrix) {
        SourceFacts facts = findings.factsOfSource(matrix.type);
        if (matrix.mayBeNull || facts.misfit != null || facts.isAwkward || !isRepeated()) return false;
        for (Bound member : outside.nestedArraysOf(matrix.type)) if (!mayStage(member)) return false;
        return true;
    }

    private Ref chooseAmongAll(Bound container, int size, Value index) {
        if (!arrayMemory.lengthOf(container).isConstant())
            paths.pin(paths.step(PathStep.SIZE, paths.pathOf(container)), false);
        Ref[] options = new Ref[size];
        for (int k = 0; k < size; k++)
            options[k] = Objects.requireNonNull(fixedElement(container, here.b().i32(k)));
        return chooser.choose(index, options);
    }

    private Refusal differentObjects(Bound container, SourceFacts facts) {
        String elements = "a different object for each element of a " + Classes.nameOf(container.type);
        if (facts.misfit != null) return sources.misfitOf(container, elements);
        // A shorter container may well be staged.
        if (container.sample != AccessPath.UNKNOWN) {
            AccessPath size = paths.step(PathStep.SIZE, paths.pathOf(container));
            paths.pin(paths.step(PathStep.EXCEEDS, size, paths.constant(sizeOf(container) / 2)), false);
        }
        return new Refusal(
                elements + ", of which the kernel uses few",
                "Pick the objects before the kernel, or keep the objects' fields in primitive arrays.");
    }

    /** Loads a character of a string or an element of a {@code boolean[]}. At a fixed index, Java reads just that one. */
    Value loadNarrow(Bound container, Value index) {
        AccessPath place = sources.factsOf(container).written.isEmpty() ? hints.pathOf(index) : null;
        if (place == null) return sources.load(container, index);
        stagingPaths.noteInPlace(container.type, container, false);
        return outside.input(paths.step(PathStep.NARROW, paths.pathOf(container), place));
    }

    void storeFlag(Bound flags, Value index, Value value) {
        sources.store(flags, index, value);
    }

    /**
     * Gives a list's elements as a nested array that Java makes before each call, or null unless they are rows of one
     * type.
     */
    private @Nullable Bound rowsOf(Bound list, List<?> sample) {
        Object first = PathStep.element(sample, 0);
        if (first == null || !Primitives.isArrayAtAnyDepth(first.getClass())) return null;
        Class<?> type = first.getClass();
        paths.assumeCopyable(list);
        if (PathStep.rows(type, sample) == null) return null;
        MethodHandle reader = PathStep.ROWS.handle().bindTo(type);
        AccessPath rows = paths.step(PathStep.ROWS, PathStep.ROWS.title(), reader, paths.pathOf(list));
        return paths.bound(rows, type.arrayType());
    }

    private @Nullable Ref fixedElement(Bound outer, Value index) {
        if (index.isConstant() && outer.isConstant() && JdkClasses.isImmutable(outer.type)) {
            return paths.constant(
                    PathStep.element(Objects.requireNonNull(outer.sample), (int) index.imm), outer.isHinted);
        }
        AccessPath place = hints.pathOf(index);
        if (place == null) return null;
        stagingPaths.noteInPlace(Object[].class, outer, false);
        AccessPath path = paths.step(PathStep.ELEMENT, paths.pathOf(outer), place);
        Bound element = outside.objectAt(path, outer.type.isArray() ? outer.type.getComponentType() : Object.class);
        return outer.isHinted && index.isConstant() ? paths.pin(element, true) : element;
    }
}
