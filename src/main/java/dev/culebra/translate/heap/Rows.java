package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Specialisations;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Elements of arrays and lists from outside that are objects. At an index that is fixed for the call, an element is a
 * path. Otherwise a row of primitives is one of {@link Matrices}, or is fetched from Java as the kernel runs, while other objects must be few enough
 * to unroll their loop or to choose among.
 */
public final class Rows {
    /** A small matrix or a few channels are bound whole, since a fetch costs as much as a hundred instructions. */
    private static final int MAX_BOUND_ROWS = 4;

    private final CurrentPoint here;
    private final PathTable paths;
    private final LoopNest loopNest;
    private final Specialisations specialisations;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final ConstantHints hints;
    private final RefChooser chooser;
    private final RowFetches rowFetches;
    private final Matrices matrices;

    public Rows(
            CurrentPoint here,
            PathTable paths,
            LoopNest loopNest,
            Specialisations specialisations,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            ConstantHints hints,
            RefChooser chooser,
            RowFetches rowFetches,
            Matrices matrices) {
        this.here = here;
        this.paths = paths;
        this.loopNest = loopNest;
        this.specialisations = specialisations;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.hints = hints;
        this.chooser = chooser;
        this.rowFetches = rowFetches;
        this.matrices = matrices;
    }

    public Ref elementOf(Ref outer, Value index) {
        if (outer instanceof Row row) return rowFetches.fetch(row.type, row.slot, index);
        Bound bound = (Bound) outer;
        Ref fixed = fixedElement(bound, index);
        if (fixed != null) return fixed;
        boolean holdsRows = Primitives.isArrayAtAnyDepth(bound.type);
        int size = bound.sample == AccessPath.UNKNOWN
                ? Integer.MAX_VALUE
                : PathStep.size(Objects.requireNonNull(bound.sample));
        boolean isLong = size > Limits.CHOICES && !bound.isHinted && loopNest.isInside();
        Bound listed = isLong && bound.sample instanceof List<?> list ? rowsOf(bound, list) : null;
        if (listed != null) return rowFetches.fetch(listed.type, outside.slotOf(listed), index);
        boolean isFew = size <= (!holdsRows ? Limits.OBJECTS : bound.isHinted ? Limits.CHOICES : MAX_BOUND_ROWS);
        if (isFew && bound.isHinted && specialisations.canSpecialise(index)) throw specialisations.restartWithConstant(index);
        LoopRetry unrolled = isFew ? hints.planUnrolling(index, size, true) : null;
        if (unrolled != null) throw unrolled;
        Ref copy = holdsRows ? matrices.rowOf(bound, index) : null;
        if (copy != null) return copy;
        if (holdsRows && !isFew) return rowFetches.fetch(bound.type, outside.slotOf(bound), index);
        if (size > Limits.CHOICES) {
            throw new Refusal(
                    "a different object for each element of a " + Classes.nameOf(bound.type),
                    "Keep the objects' fields in primitive arrays.");
        }
        if (!arrayMemory.lengthOf(bound).isConstant())
            paths.pin(paths.step(PathStep.SIZE, paths.pathOf(bound)), false);
        Ref[] options = new Ref[size];
        for (int k = 0; k < size; k++) options[k] = Objects.requireNonNull(fixedElement(bound, here.b().i32(k)));
        return chooser.choose(index, options);
    }

    /** A list's elements as a nested array that Java makes before each call; null unless they are rows of one type. */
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
        AccessPath path = paths.step(PathStep.ELEMENT, paths.pathOf(outer), place);
        Bound element = outside.objectAt(path, outer.type.isArray() ? outer.type.getComponentType() : Object.class);
        return outer.isHinted && index.isConstant() ? paths.pin(element, true) : element;
    }
}
