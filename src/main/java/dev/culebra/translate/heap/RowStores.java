package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.CopyLimit;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;

/**
 * Stores rows into nested arrays, as in {@code result[i] = new double[m]}. Java makes such a row, and stores it while native
 * code pauses. The array that receives it is one that the kernel has made, or one from outside whose elements are then
 * fetched at each use, so that no copy of them can go stale.
 */
final class RowStores {
    /** The kernel stores arrays of a class into nested arrays. */
    private static final Fact<Class<?>> STORED = new Fact<>();

    /** The kernel stores rows into an array from outside. */
    private static final Fact<Bound> RECEIVERS = new Fact<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final ArrayMemory arrayMemory;
    private final RowFetches rowFetches;
    private final StagingPaths stagingPaths;

    RowStores(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            ArrayMemory arrayMemory,
            RowFetches rowFetches,
            StagingPaths stagingPaths) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.arrayMemory = arrayMemory;
        this.rowFetches = rowFetches;
        this.stagingPaths = stagingPaths;
    }

    /** Tells whether rows may be stored into an array of this class. Those of booleans would be copies. */
    static boolean suits(Class<?> nested) {
        return Primitives.isArrayAtAnyDepth(nested.getComponentType()) && !CopyLimit.holdsBooleans(nested);
    }

    /** Tells whether the kernel stores arrays of this class, so that Java must make the new ones. */
    boolean areStored(Class<?> rowType) {
        return findings.holds(STORED, rowType);
    }

    /** Tells whether the kernel stores rows into an array from outside, and assumes that this stays so. */
    boolean receives(Bound array) {
        boolean isOne = false;
        for (Bound receiver : findings.subjectsIn(paths, RECEIVERS)) isOne |= paths.areSame(array, receiver);
        return isOne;
    }

    /** Gives false, having done nothing, for a store that is better staged or that only Java can make. */
    boolean tryStore(Ref array, Value index, Ref row, boolean mayBeStaged) {
        Class<?> type = Ref.classOf(array);
        boolean isNew = row instanceof Virtual || row instanceof Local || (row instanceof Row made && made.isFresh);
        if (!(isNew || row instanceof Row) || !suits(type) || Ref.classOf(row) != type.getComponentType()) return false;
        boolean mayReceive = array instanceof Bound bound
                ? bound.sample != AccessPath.UNKNOWN && !stagingPaths.hasListViews() && (isNew || !mayBeStaged)
                : array instanceof Row made && made.isFresh;
        if (!mayReceive || here.isInRecursion()) return false;

        boolean hasLearned = findings.learn(STORED, type.getComponentType());
        if (array instanceof Bound bound)
            hasLearned |= findings.subjectsIn(paths, RECEIVERS).add(bound);
        if (hasLearned) throw new Restart();
        if (!(row instanceof Row fetched && fetched.slot.op == Op.FETCH)) return false;
        here.noteChange(-1);
        if (array instanceof Bound bound) {
            stagingPaths.noteInPlace(Object[].class, bound, true);
            here.noteStore();
        }
        rowFetches.put(arrayMemory.memoryOf(array), index, fetched);
        return true;
    }
}
