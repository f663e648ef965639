package dev.culebra;

import dev.culebra.engine.options.Options;
import dev.culebra.engine.range.RangeCalls;
import dev.culebra.range.RangeOperation;
import java.io.Serializable;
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

    private static final RangeCalls FOR_EACH = new RangeCalls(RangeOperation.FOR_EACH);
    private static final RangeCalls COUNT = new RangeCalls(RangeOperation.COUNT);
    private static final RangeCalls FILTER = new RangeCalls(RangeOperation.FILTER);
    private static final RangeCalls SUM_LONG = new RangeCalls(RangeOperation.SUM_LONG);
    private static final RangeCalls MIN_LONG = new RangeCalls(RangeOperation.MIN_LONG);
    private static final RangeCalls MAX_LONG = new RangeCalls(RangeOperation.MAX_LONG);
    private static final RangeCalls SUM_DOUBLE = new RangeCalls(RangeOperation.SUM_DOUBLE);
    private static final RangeCalls MIN_DOUBLE = new RangeCalls(RangeOperation.MIN_DOUBLE);
    private static final RangeCalls MAX_DOUBLE = new RangeCalls(RangeOperation.MAX_DOUBLE);

    // The front end reads these two by name, where a kernel uses a range.
    private final int from;
    private final int to;

    private final Options options;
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
        FOR_EACH.forEach(options, parallel, from, to, body);
    }

    /**
     * {@return how many indices pass}
     *
     * @param condition the test
     */
    public int count(Condition condition) {
        return COUNT.toInt(options, parallel, from, to, condition);
    }

    /**
     * {@return the indices that pass, ascending}
     *
     * @param condition the test
     */
    public int[] filter(Condition condition) {
        return FILTER.filter(options, parallel, from, to, condition);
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
        return FILTER.filter(options, parallel, from, to, 0, condition, out);
    }

    /**
     * {@return the sum of the terms, which wraps as {@code +} does}
     *
     * @param term the term at each index
     */
    public long sumLong(LongTerm term) {
        return SUM_LONG.toLong(options, parallel, from, to, term);
    }

    /**
     * {@return the least term, or {@code Long.MAX_VALUE} if there is none}
     *
     * @param term the term at each index
     */
    public long minLong(LongTerm term) {
        return MIN_LONG.toLong(options, parallel, from, to, term);
    }

    /**
     * {@return the greatest term, or {@code Long.MIN_VALUE} if there is none}
     *
     * @param term the term at each index
     */
    public long maxLong(LongTerm term) {
        return MAX_LONG.toLong(options, parallel, from, to, term);
    }

    /**
     * {@return the sum of the terms} The additions are reordered in one fixed way, so the same terms give the same bits
     * on every CPU, thread count and fallback. Terms form blocks of 4,096, counted from the first index. Term k of a
     * block goes into partial sum k mod 32; the partial sums are folded by halves; the blocks are added ascending.
     *
     * @param term the term at each index
     */
    public double sumDouble(DoubleTerm term) {
        return SUM_DOUBLE.toDouble(options, parallel, from, to, term);
    }

    /**
     * {@return the least term by {@link Math#min}, so NaN wins; positive infinity if there is none}
     *
     * @param term the term at each index
     */
    public double minDouble(DoubleTerm term) {
        return MIN_DOUBLE.toDouble(options, parallel, from, to, term);
    }

    /**
     * {@return the greatest term by {@link Math#max}, so NaN wins; negative infinity if there is none}
     *
     * @param term the term at each index
     */
    public double maxDouble(DoubleTerm term) {
        return MAX_DOUBLE.toDouble(options, parallel, from, to, term);
    }

    @Override
    public String toString() {
        return "Range[" + from + ", " + to + (parallel ? "), parallel" : ")");
    }
}
