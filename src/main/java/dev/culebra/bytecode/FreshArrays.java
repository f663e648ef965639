package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.lang.invoke.MethodHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Arrays that Java makes for the kernel before each call, because they are too large for the native stack or Java must
 * see them afterwards. That takes a {@code new} that runs at most once, with a length that is fixed for the call. A
 * store into one needs no undoing, since a redo makes its own.
 */
final class FreshArrays {
    private final Walk w;

    FreshArrays(Walk w) {
        this.w = w;
    }

    /** Null if the array is better on the native stack, or must be there. Its length is not negative. */
    @Nullable
    Bound allocate(Class<?> type, Value length) {
        Path count = w.loops.isInside() || w.recursion.isInside() ? null : w.hints.pathOf(length);
        if (count == null || !w.paths.hasSample(count)) return null;
        long sample = Primitives.bitsOf(w.paths.sampleOf(count));
        long bytes = sample * Primitives.elementOf(type.getComponentType()).bytes;
        if (!w.lessons.showsLocalArrays && w.localBytes + bytes <= Limits.LOCAL_BYTES / 2) return null;

        // The kernel may never get here, so a wild length must not cost a wild allocation.
        Path limit = w.paths.step(Accessor.MAX, count, w.paths.constant(Limits.FRESH_ELEMENTS));
        if (w.paths.pin(limit, false) > Limits.FRESH_ELEMENTS) {
            throw new Refusal(
                    "a new array of more than " + Limits.FRESH_ELEMENTS + " elements", "Make it before the kernel.");
        }
        MethodHandle maker = Accessor.FRESH.handle().bindTo(storageOf(type).getComponentType());
        Path path = w.paths.step(List.of(w.activation.site(), type), Accessor.FRESH.title(), maker, count);
        Bound array = w.paths.bound(path, type);
        array.type = type;
        array.examined = array;
        array.isFresh = true;
        w.exits.checkAllocated(w.b.op(Op.EQ, w.arrays.lengthOf(array), length));
        return array;
    }

    /** Native code cannot be given a {@code boolean[]} to write, so it gets bytes. */
    static Class<?> storageOf(Class<?> type) {
        return type == boolean[].class ? byte[].class : type;
    }

    /** Such an array must stay itself: known only by its slot, it would pass for a {@code byte[]}. */
    static boolean isDisguised(Ref ref) {
        return ref instanceof Bound array && array.isFresh && array.type == boolean[].class;
    }
}
