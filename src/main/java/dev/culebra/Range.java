package dev.culebra;

import dev.culebra.engine.Options;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;

/**
 * Consecutive indices, and loops over them. Each operation has the effect of the plain ascending loop, stores and
 * exceptions included. A range is immutable and can be used many times.
 */
public final class Range {
    /** What to do at an index. */
    @FunctionalInterface
    public interface Body extends IntConsumer, Serializable {}

    /** Whether an index passes. */
    @FunctionalInterface
    public interface Condition extends IntPredicate, Serializable {}

    /** The {@code double} at an index. */
    @FunctionalInterface
    public interface DoubleTerm extends IntToDoubleFunction, Serializable {}

    /** The {@code long} at an index. */
    @FunctionalInterface
    public interface LongTerm extends IntToLongFunction, Serializable {}

    private final Options options;
    private final int from;
    private final int to;
    private final boolean parallel;

    Range(Options options, int from, int to, boolean parallel) {
        this.options = options;
        this.from = from;
        this.to = to;
        this.parallel = parallel;
    }

    /**
     * {@return these indices, shared among the cores} That happens where the compiler shows the iterations to be
     * independent and there is enough work; otherwise they run in order, and the {@link Report} says why. Results have
     * the same bits as on one thread. If iterations throw, the lowest index's exception comes out, and later indices
     * may have made their stores.
     */
    public Range parallel() {
        return new Range(options, from, to, true);
    }

    /**
     * Runs a body at each index.
     *
     * @param body what to do
     */
    public void forEach(Body body) {
        for (int i = from; i < to; i++) body.accept(i);
    }

    /**
     * {@return how many indices pass}
     *
     * @param condition the test
     */
    public int count(Condition condition) {
        int count = 0;
        for (int i = from; i < to; i++) if (condition.test(i)) count++;
        return count;
    }

    /**
     * {@return the indices that pass, ascending}
     *
     * @param condition the test
     */
    public int[] filter(Condition condition) {
        int[] out = new int[to - from];
        return Arrays.copyOf(out, filter(condition, out));
    }

    /**
     * Writes the indices that pass, ascending, to the start of an array, and leaves the rest of it alone.
     *
     * @param condition the test
     * @param out where to write
     * @return how many passed
     * @throws ArrayIndexOutOfBoundsException at the first index that passes and does not fit
     */
    public int filter(Condition condition, int[] out) {
        int count = 0;
        for (int i = from; i < to; i++) if (condition.test(i)) out[count++] = i;
        return count;
    }

    /**
     * {@return the sum of the terms, which wraps as {@code +} does}
     *
     * @param term the term at each index
     */
    public long sumLong(LongTerm term) {
        long result = 0;
        for (int i = from; i < to; i++) result += term.applyAsLong(i);
        return result;
    }

    /**
     * {@return the least term, or {@code Long.MAX_VALUE} if there is none}
     *
     * @param term the term at each index
     */
    public long minLong(LongTerm term) {
        long result = Long.MAX_VALUE;
        for (int i = from; i < to; i++) result = Math.min(result, term.applyAsLong(i));
        return result;
    }

    /**
     * {@return the greatest term, or {@code Long.MIN_VALUE} if there is none}
     *
     * @param term the term at each index
     */
    public long maxLong(LongTerm term) {
        long result = Long.MIN_VALUE;
        for (int i = from; i < to; i++) result = Math.max(result, term.applyAsLong(i));
        return result;
    }

    /**
     * {@return the sum of the terms} The additions are reordered in one fixed way, so the same terms give the same bits
     * on every CPU, thread count and fallback. Terms form blocks of 4,096, counted from the first index. Term k of a
     * block goes into partial sum k mod 32; the partial sums are folded by halves; the blocks are added ascending.
     *
     * @param term the term at each index
     */
    public double sumDouble(DoubleTerm term) {
        double total = 0;
        for (long start = from; start < to; start += 4096) {
            double[] sums = new double[32];
            for (int k = 0; k < Math.min(4096, to - start); k++) sums[k & 31] += term.applyAsDouble((int) start + k);
            for (int half = 16; half > 0; half /= 2) for (int k = 0; k < half; k++) sums[k] += sums[k + half];
            total += sums[0];
        }
        return total;
    }

    /**
     * {@return the least term by {@link Math#min}, so NaN wins; positive infinity if there is none}
     *
     * @param term the term at each index
     */
    public double minDouble(DoubleTerm term) {
        double result = Double.POSITIVE_INFINITY;
        for (int i = from; i < to; i++) result = Math.min(result, term.applyAsDouble(i));
        return result;
    }

    /**
     * {@return the greatest term by {@link Math#max}, so NaN wins; negative infinity if there is none}
     *
     * @param term the term at each index
     */
    public double maxDouble(DoubleTerm term) {
        double result = Double.NEGATIVE_INFINITY;
        for (int i = from; i < to; i++) result = Math.max(result, term.applyAsDouble(i));
        return result;
    }

    @Override
    public String toString() {
        return "Range[" + from + ", " + to + (parallel ? "), parallel" : ")");
    }
}
