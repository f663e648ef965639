package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.CopyLimit;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Row;
import org.jspecify.annotations.Nullable;

/**
 * Arrays that Java makes for the kernel, because they are too large for the native stack or Java must see them
 * afterwards. Native code leaves for one where the {@code new} is, as it does to fetch a row. That is too slow for most
 * loops, where only an array that grows is made this way. A store into one needs no undoing, since a redo makes its
 * own.
 */
public final class FreshArrays {
    private final CurrentPoint here;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final LoopNest loopNest;
    private final ArrayMemory arrayMemory;
    private final ExitBuilder exits;
    private final ConstantHints hints;

    public FreshArrays(
            CurrentPoint here,
            PathTable paths,
            FrameLayout frameLayout,
            LoopNest loopNest,
            ArrayMemory arrayMemory,
            ExitBuilder exits,
            ConstantHints hints) {
        this.here = here;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.loopNest = loopNest;
        this.arrayMemory = arrayMemory;
        this.exits = exits;
        this.hints = hints;
    }

    /**
     * Has Java make an array, or gives null if it is better on the native stack or must be there. The length is not
     * negative. An array whose length is computed goes on the stack, unless it {@code mayBeLarge}.
     */
    @Nullable
    Row allocate(Class<?> type, Value length, boolean mayBeLarge) {
        if (loopNest.isInside() || here.isInRecursion()) return null;
        AccessPath count = hints.pathOf(length);
        if (count != null && !paths.hasSample(count)) count = null;
        if (!arrayMemory.areLocalsShown() && (count == null ? !mayBeLarge : fitsStack(type, count))) return null;
        if (arrayMemory.areLocalsShown() && type == boolean[].class) limitCopy(length, count);

        return fetch(type, here.b().i32(frameLayout.slotOfFresh(storageOf(type))), length);
    }

    /** Has Java make an array of numbers or of rows, in a loop or not. Gives null in a recursive function, which cannot leave. */
    @Nullable
    Row allocateOnHeap(Class<?> type, Value length) {
        if (here.isInRecursion()) return null;
        boolean repeats = loopNest.isInside();
        Value slot =
                repeats ? FreeSlots.pick(here, frameLayout, type) : here.b().i32(frameLayout.slotOfFresh(type));
        return fetch(type, slot, length);
    }

    private Row fetch(Class<?> type, Value free, Value length) {
        int exit = exits.allocation(storageOf(type).getComponentType());
        Value slot = here.b().emit(Op.FETCH, Type.I32, exit, null, free, free, length);
        exits.checkAllocated(here.b().op(Op.LE, here.b().i64(0), here.b().emit(Op.SIZE, Type.I64, slot)));
        // A nested array that cannot be null is taken for one from outside.
        return new Row(type, slot, !Primitives.isArray(type), true);
    }

    private boolean fitsStack(Class<?> type, AccessPath count) {
        long bytes = Primitives.bitsOf(paths.sampleOf(count)) * Primitives.elementOf(type.getComponentType()).bytes;
        return arrayMemory.stackBytes() + bytes <= Limits.LOCAL_BYTES / 2;
    }

    /** A {@code boolean[]} that Java sees is a copy of the bytes. */
    private void limitCopy(Value length, @Nullable AccessPath count) {
        Refusal tooLong = CopyLimit.exceededBy(boolean[].class);
        if (count == null) {
            exits.giveUpUnless(here.b().op(Op.LE, length, CopyLimit.BYTES), tooLong);
        } else if (paths.pin(paths.step(PathStep.EXCEEDS, count, paths.constant(CopyLimit.BYTES)), false) != 0) {
            throw tooLong;
        }
    }

    /** Native code cannot be given a {@code boolean[]} to write, so it gets bytes. */
    static Class<?> storageOf(Class<?> type) {
        return type == boolean[].class ? byte[].class : type;
    }
}
