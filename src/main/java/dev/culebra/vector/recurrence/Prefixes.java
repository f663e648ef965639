package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.StripBuilder;

/**
 * A vector of steps, each joined with all those in the lanes before it.
 *
 * @param whole the last lane of {@code each}, in every lane
 */
record Prefixes(Steps each, Steps whole) {
    /** The steps of a vector of iterations. */
    record Steps(Value factors, Value terms) {
        Steps then(Builder b, StepAlgebra algebra, Steps later) {
            return new Steps(
                    algebra.compose(b, factors, later.factors), algebra.apply(b, terms, later.factors, later.terms));
        }

        /** Gives each lane the step of another, or for a lane number beyond the last, a step that changes nothing. */
        Steps shuffled(Builder b, StepAlgebra algebra, int[] lanes) {
            Type type = terms.type;
            return new Steps(
                    b.emit(Op.SHUFFLE, type, 0, lanes, factors, b.constant(type, algebra.one())),
                    b.emit(Op.SHUFFLE, type, 0, lanes, terms, b.constant(type, algebra.neutral())));
        }
    }

    /** A shuffle is cheap if it stays within blocks of this many bits, or moves them whole. */
    private static final int BLOCK_BITS = 128;

    /** Joins within each block by shifts that double. Then, in rounds, the upper half of the blocks takes in the lower. */
    static Prefixes of(StripBuilder strips, StepAlgebra algebra, Steps own) {
        Builder b = strips.b;
        int width = strips.width;
        int block = BLOCK_BITS / algebra.kind().bits;
        // Where it changes nothing, a lane takes in its own step again, which saves a blend.
        int nothing = algebra.isIdempotent() ? 0 : width;
        Steps each = own;
        for (int distance = 1; distance < block; distance *= 2) {
            int[] earlier = new int[width];
            for (int k = 0; k < width; k++) earlier[k] = k % block >= distance ? k - distance : nothing + k;
            each = each.shuffled(b, algebra, earlier).then(b, algebra, each);
        }
        int[] last = new int[width];
        for (int k = 0; k < width; k++) last[k] = k | (block - 1);
        Steps whole = each.shuffled(b, algebra, last);
        for (int half = block; half < width; half *= 2) {
            int[] opposite = new int[width];
            int[] ifUpper = new int[width];
            int[] lower = new int[width];
            int[] upper = new int[width];
            for (int k = 0; k < width; k++) {
                opposite[k] = k ^ half;
                ifUpper[k] = (k & half) != 0 ? k : width + k;
                lower[k] = k & ~half;
                upper[k] = k | half;
            }
            Steps other = whole.shuffled(b, algebra, algebra.commutes() ? opposite : lower);
            each = other.shuffled(b, algebra, ifUpper).then(b, algebra, each);
            whole = other.then(b, algebra, algebra.commutes() ? whole : whole.shuffled(b, algebra, upper));
        }
        return new Prefixes(each, whole);
    }
}
