package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Flat;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Translation.Slot;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Slice;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Small nested arrays that a loop only reads. Java passes a {@link Flat} copy, so a row costs a multiplication, not a
 * fetch, and lanes may use different rows. If the kernel could tell the copy from the original, it is walked again
 * without.
 */
public final class Matrices {
    /** Each fetch takes a slot, and there are only so many. */
    private static final int MAX_SINGLE_FETCHES = 24;

    private final Set<Bound> copied = new LinkedHashSet<>();
    private final Set<Bound> unfit = new HashSet<>();

    private final CurrentPoint here;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final LoopNest loopNest;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final RowFetches rowFetches;

    public Matrices(
            CurrentPoint here,
            PathTable paths,
            FrameLayout frameLayout,
            LoopNest loopNest,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            RowFetches rowFetches) {
        this.here = here;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.loopNest = loopNest;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.rowFetches = rowFetches;
    }

    /** Null if the matrix is not to be copied. The index has been checked. */
    @Nullable
    Slice rowOf(Bound matrix, Value index) {
        Class<?> type = matrix.type.getComponentType();
        boolean isRepeated =
                loopNest.isInside() || here.isInRecursion() || frameLayout.fetchSlotCount() >= MAX_SINGLE_FETCHES;
        if (!isRepeated || !Primitives.isArray(type) || matrix.sample == AccessPath.UNKNOWN) return null;
        if (!arrayMemory.mayCopy(matrix.sample) || unfit.contains(matrix)) return null;
        if (Flat.of((Object[]) Objects.requireNonNull(matrix.sample)).form() == Flat.UNFIT) {
            unfit.add(matrix);
            return null;
        }
        copied.add(matrix);
        AccessPath flat = paths.step(PathStep.FLAT, paths.pathOf(matrix));
        int form = (int) paths.pin(paths.step(PathStep.FORM, flat), false);
        if (form == Flat.UNFIT) throw arrayMemory.restartWithoutCopying(matrix);
        Value slot = here.b().i32(frameLayout.slotOfCopy(paths.step(PathStep.ELEMENTS, flat), type));
        if (form != Flat.JAGGED) {
            Value width = form == Flat.EVEN ? outside.input(paths.step(PathStep.WIDTH, flat)) : here.b().i32(form);
            return new Slice(type, matrix, slot, here.b().op(Op.MUL, index, width), width);
        }
        Value starts = here.b().i32(frameLayout.slotOfCopy(paths.step(PathStep.STARTS, flat), int[].class));
        Value start = here.b().load(ArrayMemory.accessOfCopy(int.class), starts, index);
        Value end = here.b().load(ArrayMemory.accessOfCopy(int.class), starts, here.b().op(Op.ADD, index, 1));
        return new Slice(type, matrix, slot, start, here.b().op(Op.SUB, end, start));
    }

    /** The characters of a string, which the kernel may read. */
    public Slice charsOf(Bound string) {
        paths.assumeCopyable(string);
        AccessPath text = paths.pathOf(string);
        AccessPath chars = paths.known(PathStep.CHARS, text);
        if (chars == null)
            chars = paths.step(PathStep.CHARS, PathStep.CHARS.title(), PathStep.newCharsReader(), text);
        if (!(paths.examine(paths.bound(chars, char[].class)) instanceof Bound)) {
            throw Refusal.ofKernel("a string that the heap has no room to copy", "Keep the text in a byte[].");
        }
        Value slot = here.b().i32(frameLayout.slotOf(chars, char[].class));
        return new Slice(char[].class, string, slot, here.b().i32(0), here.b().emit(Op.LENGTH, Type.I32, slot));
    }

    /** Assumes that no store of the kernel can reach a row that was copied. */
    public void assumeUnwritten(List<Slot> slots) {
        for (Bound matrix : copied) {
            AccessPath path = paths.pathOf(matrix);
            for (Slot slot : slots) {
                boolean isSegment = slot.type() == MemorySegment.class;
                if (!slot.isWritten() || !(isSegment || slot.type() == matrix.type.getComponentType())) continue;
                List<AccessPath> written = new ArrayList<>();
                if (slot.path() != null)
                    written.add(isSegment ? paths.step(PathStep.BASE, slot.path()) : slot.path());
                else if (!rowFetches.addWrittenMatrices(slot.type(), written)) throw arrayMemory.restartWithoutCopying(matrix);
                for (AccessPath other : written) {
                    AccessPath shares = paths.step(PathStep.SHARES, path, other);
                    if (!Boolean.FALSE.equals(paths.sampleOf(shares))) throw arrayMemory.restartWithoutCopying(matrix);
                    paths.pin(shares, false);
                }
            }
        }
    }
}
