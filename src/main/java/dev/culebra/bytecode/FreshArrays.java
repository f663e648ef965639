package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Row;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * Arrays that Java makes for the kernel, because they are too large for the native stack or Java must see them
 * afterwards. Native code leaves for one where the {@code new} is, as it does to fetch a row. Each has a slot of its
 * own, so the {@code new} must run at most once in a call. A store into one needs no undoing, since a redo makes its
 * own.
 */
final class FreshArrays {
    private final Walk w;

    FreshArrays(Walk w) {
        this.w = w;
    }

    /** Null if the array is better on the native stack, or must be there. Its length is not negative. */
    @Nullable
    Row allocate(Class<?> type, Value length) {
        if (w.loops.isInside() || w.recursion.isInside()) return null;
        Path count = w.hints.pathOf(length);
        if (count != null && !w.paths.hasSample(count)) count = null;
        if (!w.lessons.showsLocalArrays && (count == null || fitsStack(type, count))) return null;
        if (w.lessons.showsLocalArrays && type == boolean[].class) limitCopy(length, count);

        Class<?> storage = storageOf(type);
        int exit = w.exits.allocation(storage.getComponentType());
        Value free = w.b.i32(w.layout.slotOfFresh(storage));
        Value slot = w.b.emit(Op.FETCH, Type.I32, exit, null, free, w.b.i32(w.layout.emptySlot()), length);
        w.exits.checkAllocated(w.b.op(Op.LE, w.b.i64(0), w.b.emit(Op.SIZE, Type.I64, slot)));
        return new Row(type, slot, false, true);
    }

    private boolean fitsStack(Class<?> type, Path count) {
        long bytes = Primitives.bitsOf(w.paths.sampleOf(count)) * Primitives.elementOf(type.getComponentType()).bytes;
        return w.localBytes + bytes <= Limits.LOCAL_BYTES / 2;
    }

    /** A {@code boolean[]} that Java sees is a copy of the bytes. */
    private void limitCopy(Value length, @Nullable Path count) {
        Refusal tooLong = CopyLimit.exceededBy(boolean[].class);
        if (count == null) {
            w.exits.giveUpUnless(w.b.op(Op.LE, length, CopyLimit.BYTES), tooLong);
        } else if (w.paths.pin(w.paths.step(Accessor.EXCEEDS, count, w.paths.constant(CopyLimit.BYTES)), false) != 0) {
            throw tooLong;
        }
    }

    /** The length that it was made with says more than its slot does: it may be constant, or fixed for the call. */
    static @Nullable Value lengthOf(Row row) {
        return row.isFresh && row.slot.op == Op.FETCH ? row.slot.args[2] : null;
    }

    /** Native code cannot be given a {@code boolean[]} to write, so it gets bytes. */
    static Class<?> storageOf(Class<?> type) {
        return type == boolean[].class ? byte[].class : type;
    }

    /** Such an array must not be merged with a {@code boolean[]} from outside, which needs no converting. */
    static boolean isDisguised(Ref ref) {
        return ref instanceof Row array && array.isFresh && array.type == boolean[].class;
    }
}
