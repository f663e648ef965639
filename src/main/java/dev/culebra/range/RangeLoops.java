package dev.culebra.range;

import dev.culebra.ir.Frame;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;

/**
 * The operations of {@code Range} as plain loops. They are compiled with the user's body inlined, and they are the
 * fallback too. Each runs from any index with any state, so that Java can redo one iteration and native code go on.
 * The class refers to nothing else in the library, so that it can be cloned for a site.
 */
public final class RangeLoops {
    /** How many terms of {@link #sumDouble} share one set of partial sums. */
    public static final int BLOCK = 4096;

    private static final int PARTIAL_SUMS = Frame.PARTIAL_SUMS;

    private RangeLoops() {}

    public static void forEach(int from, int to, IntConsumer body) {
        for (int i = from; i < to; i++) {
            iteration(i);
            body.accept(i);
        }
    }

    public static int count(int from, int to, int count, IntPredicate condition) {
        for (int i = from; i < to; i++) {
            iteration(i, count);
            if (condition.test(i)) count++;
        }
        return count;
    }

    public static int filter(int from, int to, int count, IntPredicate condition, int[] out) {
        for (int i = from; i < to; i++) {
            iteration(i, count);
            if (condition.test(i)) out[count++] = i;
        }
        return count;
    }

    public static long sumLong(int from, int to, long sum, IntToLongFunction term) {
        for (int i = from; i < to; i++) {
            iteration(i, sum);
            sum += term.applyAsLong(i);
        }
        return sum;
    }

    public static long minLong(int from, int to, long min, IntToLongFunction term) {
        for (int i = from; i < to; i++) {
            iteration(i, min);
            min = Math.min(min, term.applyAsLong(i));
        }
        return min;
    }

    public static long maxLong(int from, int to, long max, IntToLongFunction term) {
        for (int i = from; i < to; i++) {
            iteration(i, max);
            max = Math.max(max, term.applyAsLong(i));
        }
        return max;
    }

    public static double minDouble(int from, int to, double min, IntToDoubleFunction term) {
        for (int i = from; i < to; i++) {
            iteration(i, min);
            min = Math.min(min, term.applyAsDouble(i));
        }
        return min;
    }

    public static double maxDouble(int from, int to, double max, IntToDoubleFunction term) {
        for (int i = from; i < to; i++) {
            iteration(i, max);
            max = Math.max(max, term.applyAsDouble(i));
        }
        return max;
    }

    /** A block starts at {@code from}. The state is the total of the blocks before; see {@link #finishBlock}. */
    public static double sumDouble(int from, int to, double total, IntToDoubleFunction term) {
        int start = from;
        while (start < to) {
            int end = (int) Math.min((long) start + BLOCK, to);
            double[] sums = beginSum();
            for (int i = start; i < end; i++) {
                iteration(i, total);
                addTerm(sums, i - start, term.applyAsDouble(i));
            }
            total += endSum(sums);
            start = end;
        }
        return total;
    }

    /**
     * Gives the sum of the block from {@code start} to {@code end}, given the partial sums of its terms before {@code
     * from}.
     */
    public static double finishBlock(int start, int from, int end, double[] sums, IntToDoubleFunction term) {
        for (int i = from; i < end; i++) addTerm(sums, i - start, term.applyAsDouble(i));
        return endSum(sums);
    }

    // The translator knows the rest by name. An iteration starts here, with this state:

    @SuppressWarnings("unused")
    private static void iteration(int index) {}

    @SuppressWarnings("unused")
    private static void iteration(int index, int state) {}

    @SuppressWarnings("unused")
    private static void iteration(int index, long state) {}

    @SuppressWarnings("unused")
    private static void iteration(int index, double state) {}

    private static double[] beginSum() {
        return new double[PARTIAL_SUMS];
    }

    public static void addTerm(double[] sums, int k, double term) {
        sums[k & (PARTIAL_SUMS - 1)] += term;
    }

    /** Folds by halves: sum k with k + 16, then with k + 8, and so on. HotSpot is slow to unroll that as loops. */
    private static double endSum(double[] sums) {
        return (everyFourth(sums, 0) + everyFourth(sums, 2)) + (everyFourth(sums, 1) + everyFourth(sums, 3));
    }

    private static double everyFourth(double[] sums, int k) {
        return everyEighth(sums, k) + everyEighth(sums, k + 4);
    }

    private static double everyEighth(double[] sums, int k) {
        return (sums[k] + sums[k + 16]) + (sums[k + 8] + sums[k + 24]);
    }
}
