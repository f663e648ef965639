package dev.culebra.vector.narrow;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Emits operations on the <em>parts</em> of a value: the vectors that hold it for all iterations of a trip. That is one
 * vector of bytes, two of shorts or four of ints. Widening and packing work within 128-bit blocks, since crossing them
 * costs more, so it is the loads and stores that must put each block where it belongs: see {@link Streams}.
 */
final class Parts {
    static final int BLOCK_BYTES = Type.BLOCK_BITS / Byte.SIZE;

    final Builder b;

    /** A trip holds this many iterations, which is also how many bytes a vector has. */
    final int iterations;

    /** The builder tells constant vectors apart by identity, so equal patterns must be one array. */
    private final Map<String, int[]> patterns = new HashMap<>();

    Parts(Builder b, int iterations) {
        this.b = b;
        this.iterations = iterations;
    }

    Type type(int bits) {
        return Type.of(Kind.integers(bits), iterations * Byte.SIZE / bits);
    }

    static int bitsOf(Value[] parts) {
        return parts[0].type.kind.bits;
    }

    Value as(int bits, Value vector) {
        return b.emit(Op.REINTERPRET, type(bits), vector);
    }

    /** Gives a scalar in every lane. Narrow lanes take the low bits of an integer. */
    Value[] broadcast(Value scalar, int bits) {
        Value lane = scalar.type == Type.I64 ? b.convert(Op.CONVERT, Kind.I32, scalar) : scalar;
        Value[] parts = new Value[bits / Byte.SIZE];
        Arrays.fill(
                parts,
                b.emit(
                        Op.BROADCAST,
                        lane.type.isInteger() ? type(bits) : type(bits).withKind(lane.type.kind),
                        lane));
        return parts;
    }

    Value[] constant(long number, int bits) {
        return broadcast(b.i32((int) number), bits);
    }

    /** Emits a lane-wise op that is no conversion. */
    Value[] apply(Op op, Value[]... operands) {
        Value[] parts = new Value[operands[0].length];
        for (int p = 0; p < parts.length; p++) {
            Value[] args = new Value[operands.length];
            for (int k = 0; k < args.length; k++) args[k] = operands[k][p];
            parts[p] = b.op(op, args);
        }
        return parts;
    }

    Value[] apply(Op op, Value[] x, long constant) {
        return apply(op, x, constant(constant, bitsOf(x)));
    }

    Value[] convert(Op op, Kind to, Value[] x) {
        Value[] parts = new Value[x.length];
        for (int p = 0; p < parts.length; p++) parts[p] = b.convert(op, to, x[p]);
        return parts;
    }

    /** Folds the parts into one vector. */
    Value combine(Op op, Value[] parts) {
        Value all = parts[0];
        for (int p = 1; p < parts.length; p++) all = b.op(op, all, parts[p]);
        return all;
    }

    /** Gives the lanes of both in turn, in twice as many vectors. */
    Value[] zip(Value[] x, Value[] y) {
        Value[] parts = new Value[2 * x.length];
        for (int p = 0; p < parts.length; p++) parts[p] = b.emit(Op.ZIP, x[0].type, p % 2, null, x[p / 2], y[p / 2]);
        return parts;
    }

    /** Gives lanes of twice the width, from their low and high halves. */
    Value[] join(Value[] low, Value[] high) {
        Value[] parts = zip(low, high);
        for (int p = 0; p < parts.length; p++) parts[p] = as(2 * bitsOf(low), parts[p]);
        return parts;
    }

    Value[] widen(Value[] x, int bits, boolean isSigned) {
        while (bitsOf(x) < bits) {
            Value[] zeros = new Value[x.length];
            Arrays.fill(zeros, b.constant(x[0].type, 0));
            x = join(x, isSigned ? signsOf(x, zeros) : zeros);
        }
        return x;
    }

    /** Gives -1 for each negative lane. Bytes have no quick signed shift, and are compared. */
    private Value[] signsOf(Value[] x, Value[] zeros) {
        if (bitsOf(x) == Byte.SIZE) return ones(apply(Op.LT, x, zeros), Byte.SIZE);
        Value[] signs = new Value[x.length];
        for (int p = 0; p < signs.length; p++) signs[p] = b.op(Op.SHR, x[p], bitsOf(x) - 1);
        return signs;
    }

    /** Gives narrower lanes that hold the nearest numbers that they can. The wide lanes are read as signed. */
    Value[] saturate(Value[] x, int bits, boolean isSigned) {
        while (bitsOf(x) > bits) {
            int half = bitsOf(x) / 2;
            Op pack = isSigned || half > bits ? Op.PACK : Op.PACK_UNSIGNED;
            Value[] packed = new Value[x.length / 2];
            for (int p = 0; p < packed.length; p++) packed[p] = b.emit(pack, type(half), x[2 * p], x[2 * p + 1]);
            x = packed;
        }
        return x;
    }

    Value[] truncate(Value[] x, int bits) {
        return saturate(apply(Op.AND, x, ~(-1L << bits)), bits, false);
    }

    /** Gives -1 in the lanes of a mask, and 0 in the others. */
    Value[] ones(Value[] mask, int bits) {
        return apply(Op.SELECT, mask, constant(-1, bits), constant(0, bits));
    }

    /** Gives a mask for lanes of another width. */
    Value[] resize(Value[] mask, int bits) {
        int from = mask.length * Byte.SIZE;
        if (from == bits) return mask;
        Value[] ones = saturate(ones(mask, from), bits, true);
        while (bitsOf(ones) < bits) ones = join(ones, ones);
        return apply(Op.LT, ones, 0);
    }

    /** Gives a vector whose byte k, in each block, is byte {@code picks[k] % 16} of source {@code picks[k] / 16}. */
    Value pickBytes(Value[] sources, int[] picks) {
        Value picked = b.constant(type(Byte.SIZE), 0);
        for (int s = 0; s < sources.length; s++) {
            int[] indices = new int[iterations];
            boolean isUsed = false;
            boolean isWhole = true;
            for (int k = 0; k < indices.length; k++) {
                int pick = picks[k % BLOCK_BYTES];
                indices[k] = pick / BLOCK_BYTES == s ? pick % BLOCK_BYTES : -1;
                isUsed |= indices[k] >= 0;
                isWhole &= indices[k] == k % BLOCK_BYTES;
            }
            if (isWhole) return as(Byte.SIZE, sources[s]);
            if (!isUsed) continue;
            String key = Arrays.toString(Arrays.copyOf(indices, BLOCK_BYTES));
            Value pattern = b.emit(Op.VECTOR, picked.type, 0, patterns.getOrDefault(key, indices));
            patterns.putIfAbsent(key, indices);
            picked = b.op(Op.OR, picked, b.emit(Op.LOOK_UP, picked.type, as(Byte.SIZE, sources[s]), pattern));
        }
        return picked;
    }

    /** Gives the vector that is made of some blocks, each four ints. */
    Value ofBlocks(Value[] blocks) {
        if (blocks.length == 1) return blocks[0];
        Value low = ofBlocks(Arrays.copyOf(blocks, blocks.length / 2));
        Value high = ofBlocks(Arrays.copyOfRange(blocks, blocks.length / 2, blocks.length));
        return b.emit(Op.SHUFFLE, low.type.withLanes(2 * low.type.lanes), 0, run(0, 2 * low.type.lanes), low, high);
    }

    /** Gives one block of a vector, as four ints. */
    Value block(Value vector, int number) {
        Value ints = as(Integer.SIZE, vector);
        return b.emit(Op.SHUFFLE, Type.of(Kind.I32, 4), 0, run(4 * number, 4), ints, ints);
    }

    /** Gives some numbers in a row. */
    static int[] run(int first, int count) {
        int[] numbers = new int[count];
        for (int k = 0; k < count; k++) numbers[k] = first + k;
        return numbers;
    }
}
