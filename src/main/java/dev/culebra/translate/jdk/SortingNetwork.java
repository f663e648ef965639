package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Virtual;

/** {@code Arrays.sort} of a few values, without branches: Batcher's merge exchange (Knuth, algorithm 5.2.2M). */
final class SortingNetwork implements Intrinsic {
    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments.length == 1
                && walk.exits().nonNull((Ref) arguments[0]) instanceof Virtual array
                && Primitives.isArray(array.type)
                && walk.here().state().heap.get(array).length <= Limits.UNROLLED_ELEMENTS)) {
            throw new Refusal(
                    "this call of Arrays.sort",
                    "Sort outside the kernel, or sort all of a local array of at most " + Limits.UNROLLED_ELEMENTS
                            + " numbers.");
        }
        Object[] elements = walk.here().state().heap.get(array).clone();
        sort(walk.here().b(), elements);
        walk.here().state().heap.put(array, elements);
        return Intrinsics.VOID;
    }

    static void sort(Builder b, Object[] values) {
        int top = Integer.highestOneBit(values.length - 1);
        for (int p = values.length < 2 ? 0 : top; p > 0; p /= 2) {
            for (int q = top, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
                for (int i = 0; i + distance < values.length; i++) if ((i & p) == r) order(b, values, i, i + distance);
            }
        }
    }

    private static void order(Builder b, Object[] values, int low, int high) {
        Value x = (Value) values[low];
        Value y = (Value) values[high];
        if (x.type.isInteger()) {
            values[low] = b.op(Op.MIN, x, y);
            values[high] = b.op(Op.MAX, x, y);
            return;
        }
        // NaN goes last, and -0.0 before 0.0.
        Kind bits = x.type == Type.F32 ? Kind.I32 : Kind.I64;
        Value isLowerZero = b.op(Op.AND, b.op(Op.EQ, x, y), b.op(Op.LT, b.convert(Op.BITCAST, bits, y), 0));
        Value swaps = b.op(Op.OR, b.op(Op.OR, b.op(Op.LT, y, x), b.op(Op.NE, x, x)), isLowerZero);
        values[low] = b.op(Op.SELECT, swaps, y, x);
        values[high] = b.op(Op.SELECT, swaps, x, y);
    }
}
