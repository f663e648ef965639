package dev.culebra.formula;

import static dev.culebra.formula.Operation.ADD;
import static dev.culebra.formula.Operation.AND;
import static dev.culebra.formula.Operation.COPY_SIGN;
import static dev.culebra.formula.Operation.DIVIDE;
import static dev.culebra.formula.Operation.EQUAL;
import static dev.culebra.formula.Operation.FMA;
import static dev.culebra.formula.Operation.GREATER;
import static dev.culebra.formula.Operation.IF;
import static dev.culebra.formula.Operation.LESS;
import static dev.culebra.formula.Operation.LESS_OR_EQUAL;
import static dev.culebra.formula.Operation.MULTIPLY;
import static dev.culebra.formula.Operation.NEGATE;
import static dev.culebra.formula.Operation.NOT_EQUAL;
import static dev.culebra.formula.Operation.OR;
import static dev.culebra.formula.Operation.RINT;
import static dev.culebra.formula.Operation.SUBTRACT;
import static dev.culebra.formula.Operation.TRUNC;

import java.util.OptionalLong;

/**
 * Writes exact arithmetic on 64-bit whole numbers as steps on doubles. A number is a pair: the double nearest to it,
 * and the small error of that double. An error of NaN marks a value that is only a double, as after an overflow, and
 * spreads to whatever is computed from it.
 *
 * <p>Longs would not serve: AVX2 can neither divide them nor tell that their product overflows, and they have no -0.0.
 */
final class ExactPairs {
    /** A double holds every whole number below this. */
    static final double SMALL = 0x1p53;

    /** No long is larger in magnitude. */
    static final double LONG_LIMIT = 0x1p63;

    /** A bound below this rules out an overflow, with a margin for the rounding of the bound itself. */
    private static final double SAFE = 0.75 * LONG_LIMIT;

    /**
     * The two steps that compute a value, and what is known of it before any row is seen.
     *
     * @param bound the most that its magnitude can be in a row where it is whole
     * @param mayRound whether its error can be a number other than zero
     * @param mayBeDouble whether its error can be NaN while the value is not
     */
    record Pair(int nearest, int error, double bound, boolean mayRound, boolean mayBeDouble) {}

    /** The quotient of a division is the sum of the two steps, and the remainder has the divisor's sign. */
    private record Quotient(int estimate, int correction, Pair remainder) {}

    private final TapeBuilder tape;
    final int zero;
    final int nan;

    ExactPairs(TapeBuilder tape) {
        this.tape = tape;
        zero = tape.constant(0);
        nan = tape.constant(Double.NaN);
    }

    static boolean isSmallWhole(double value) {
        return Math.abs(value) < SMALL && value == Math.rint(value);
    }

    /** Returns what is lost when a long is cast to a double. */
    static double roundingError(long value) {
        long lower = value & 0xFFFF_FFFFL;
        return (double) lower - ((double) value - (double) (value - lower));
    }

    /** Tells whether a double and its error make a long. The least long with an error of NaN is an overflow. */
    static boolean isLong(double nearest, double error) {
        if (Math.abs(nearest) < LONG_LIMIT) return nearest == Math.rint(nearest);
        return nearest == LONG_LIMIT ? error < 0 : nearest == -LONG_LIMIT && error >= 0;
    }

    /** Returns the long that a double and its error make. The cast of 2^63 falls short of it by one. */
    static long toLong(double nearest, double error) {
        return (long) nearest + (long) error + (nearest == LONG_LIMIT ? 1 : 0);
    }

    /** Returns the long that a double and its error stand for. They stand for none if the error is NaN, or for -0.0. */
    static OptionalLong asLong(double nearest, double error) {
        long whole = toLong(nearest, error);
        boolean isSame = !Double.isNaN(error) && Double.compare((double) whole, nearest) == 0;
        return isSame ? OptionalLong.of(whole) : OptionalLong.empty();
    }

    // Making pairs

    Pair ofDouble(int value) {
        return new Pair(value, nan, 0, false, true);
    }

    Pair ofSmall(int value, double bound) {
        return of(value, zero, bound, false, false);
    }

    /** Makes a pair, and sharpens what is known of it where it is small or constant. */
    Pair of(int nearest, int error, double bound, boolean mayRound, boolean mayBeDouble) {
        if (tape.isConstant(error)) {
            if (Double.isNaN(tape.get(error).number())) return ofDouble(nearest);
            double most = tape.isConstant(nearest) ? Math.abs(tape.get(nearest).number()) : bound;
            return Double.isNaN(most) ? ofDouble(nearest) : new Pair(nearest, error, most, !tape.isZero(error), false);
        }
        boolean rounds = mayRound && bound >= SMALL;
        return new Pair(nearest, rounds || mayBeDouble ? error : zero, bound, rounds, mayBeDouble);
    }

    boolean isDouble(Pair x) {
        return x.error == nan;
    }

    /** Returns a step that is zero in the rows where both values are whole, and NaN in the others. */
    int zeroIfWhole(Pair x, Pair y) {
        return times(zero, plus(x.mayBeDouble ? x.error : zero, y.mayBeDouble ? y.error : zero));
    }

    /** Returns the pair with another double in its place for the rows in which it is not whole. */
    Pair orElse(Pair x, int fallback) {
        if (isDouble(x)) return ofDouble(fallback);
        if (!x.mayBeDouble) return x;
        return of(op(IF, isNumber(x.error), x.nearest, fallback), x.error, x.bound, x.mayRound, true);
    }

    // Operations

    Pair choose(int condition, int nearest, Pair yes, Pair no) {
        boolean isSame = yes.error == no.error || (tape.isZero(yes.error) && tape.isZero(no.error));
        int error = isSame ? yes.error : op(IF, condition, yes.error, no.error);
        double bound = Math.max(yes.bound, no.bound);
        return of(nearest, error, bound, yes.mayRound || no.mayRound, yes.mayBeDouble || no.mayBeDouble);
    }

    /** Rounding keeps numbers in order, so their errors matter only where they round to the same double. */
    int compare(Operation comparison, Pair x, Pair y) {
        if (!x.mayRound && !y.mayRound) return op(comparison, x.nearest, y.nearest);
        int byErrors = op(comparison, errorOrZero(x), errorOrZero(y));
        if (comparison == NOT_EQUAL) return op(OR, op(NOT_EQUAL, x.nearest, y.nearest), byErrors);
        int byTie = op(AND, op(EQUAL, x.nearest, y.nearest), byErrors);
        if (comparison == EQUAL) return byTie;
        Operation strict = comparison == LESS || comparison == LESS_OR_EQUAL ? LESS : GREATER;
        return op(OR, op(strict, x.nearest, y.nearest), byTie);
    }

    /** Returns x or its negation, whichever has the given nearest double. The negation of the least long overflows. */
    Pair withSign(Pair x, int nearest) {
        Pair signed = withSignUnchecked(x, nearest);
        return checked(nearest, nearest, signed.error, x.bound, x.mayRound, x.mayBeDouble);
    }

    private Pair withSignUnchecked(Pair x, int nearest) {
        int error = x.mayRound ? op(IF, op(EQUAL, nearest, x.nearest), x.error, op(NEGATE, x.error)) : x.error;
        return of(nearest, error, x.bound, x.mayRound, x.mayBeDouble);
    }

    /** Adds or subtracts. Knuth's two-sum finds what the operation on the two doubles lost. */
    Pair sum(Operation operation, Pair x, Pair y, double bound) {
        int rounded = op(operation, x.nearest, y.nearest);
        int partOfY = op(SUBTRACT, rounded, x.nearest);
        int lostOfX = op(SUBTRACT, x.nearest, op(SUBTRACT, rounded, partOfY));
        int lost = operation == ADD
                ? op(ADD, lostOfX, op(SUBTRACT, y.nearest, partOfY))
                : op(SUBTRACT, lostOfX, op(ADD, y.nearest, partOfY));
        lost = plus(lost, x.error);
        return corrected(rounded, tape.isZero(y.error) ? lost : op(operation, lost, y.error), bound, x, y);
    }

    /** Multiplies. If both factors have an error the product overflows, so the product of the errors is left out. */
    Pair product(Pair x, Pair y) {
        int rounded = op(MULTIPLY, x.nearest, y.nearest);
        int lost = op(FMA, x.nearest, y.nearest, op(NEGATE, rounded));
        if (!tape.isZero(x.error)) lost = op(FMA, x.error, y.nearest, lost);
        if (!tape.isZero(y.error)) lost = op(FMA, y.error, x.nearest, lost);
        return corrected(rounded, lost, x.bound * y.bound, x, y);
    }

    /** Java's remainder is the floor modulus by a divisor with the dividend's sign, and its zero has that sign too. */
    Pair remainder(Pair x, Pair y) {
        Pair rest = floorMod(x, withSignUnchecked(y, op(COPY_SIGN, y.nearest, x.nearest)));
        int nearest = op(COPY_SIGN, rest.nearest, x.nearest);
        return of(nearest, rest.error, Math.min(x.bound, y.bound), rest.mayRound, rest.mayBeDouble);
    }

    Pair floorMod(Pair x, Pair y) {
        return divide(x, y).remainder;
    }

    Pair floorDiv(Pair x, Pair y) {
        Quotient division = divide(x, y);
        int nearest = op(ADD, division.estimate, division.correction);
        int error = op(SUBTRACT, division.correction, op(SUBTRACT, nearest, division.estimate));
        boolean isKnown = isNonzeroConstant(y);
        double bound = (isKnown ? x.bound / y.bound : x.bound) + 1;
        return checked(nearest, nearest, error, bound, true, x.mayBeDouble || !isKnown);
    }

    boolean isNonzeroConstant(Pair x) {
        return tape.isConstant(x.nearest) && !tape.isZero(x.nearest) && !x.mayBeDouble;
    }

    /**
     * Divides in two rounds. The quotient of the two doubles is an estimate, and FMA gives what it leaves over exactly.
     * That is less than the divisor, or else so small that a second division of doubles is exact.
     */
    private Quotient divide(Pair x, Pair y) {
        int estimate = op(RINT, op(DIVIDE, x.nearest, y.nearest));
        int negated = op(NEGATE, estimate);
        int left = op(FMA, negated, y.nearest, x.nearest);
        int leftOfErrors = plus(x.error, times(negated, y.error));
        int more = op(TRUNC, op(DIVIDE, plus(left, leftOfErrors), y.nearest));
        left = op(FMA, op(NEGATE, more), y.nearest, left);
        int nearest = plus(left, leftOfErrors);
        int error = op(SUBTRACT, leftOfErrors, op(SUBTRACT, nearest, left));
        boolean mayBeDouble = x.mayBeDouble || y.mayBeDouble;
        Pair rest = of(nearest, error, y.bound, true, mayBeDouble);

        // A rest whose sign is not the divisor's means that the quotient is one too many.
        int excess = op(LESS, op(MULTIPLY, nearest, y.nearest), zero);
        Pair back = of(op(MULTIPLY, excess, y.nearest), times(excess, y.error), y.bound, y.mayRound, y.mayBeDouble);
        Pair modulus = sum(ADD, rest, back, Math.min(y.bound, Math.nextDown(SAFE)));
        return new Quotient(
                estimate,
                op(ADD, op(SUBTRACT, zero, excess), more),
                of(modulus.nearest, modulus.error, y.bound, modulus.mayRound, mayBeDouble));
    }

    // Finishing a result

    /** Makes a pair of an operation's result on the nearest doubles of x and y, and of what that result lacks. */
    private Pair corrected(int rounded, int lost, double bound, Pair x, Pair y) {
        boolean mayBeDouble = x.mayBeDouble || y.mayBeDouble;
        if (!x.mayRound && !y.mayRound) return checked(rounded, rounded, lost, bound, true, mayBeDouble);
        // Adding a zero would turn -0.0 into 0.0, and subtracting a positive one does not.
        int nearest = op(SUBTRACT, rounded, op(SUBTRACT, zero, lost));
        int error = op(SUBTRACT, lost, op(SUBTRACT, nearest, rounded));
        return checked(rounded, nearest, error, bound, true, mayBeDouble);
    }

    /** Makes a pair that is just the double {@code rounded} in the rows where the result is no long. */
    private Pair checked(int rounded, int nearest, int error, double bound, boolean mayRound, boolean mayBeDouble) {
        if (bound < SAFE) {
            Pair exact = of(nearest, error, bound, mayRound, mayBeDouble);
            return nearest == rounded ? exact : orElse(exact, rounded);
        }
        int limit = tape.constant(LONG_LIMIT);
        int fits = op(
                AND,
                op(LESS, plus(op(SUBTRACT, nearest, limit), error), zero),
                op(LESS_OR_EQUAL, zero, plus(op(ADD, nearest, limit), error)));
        int value = nearest == rounded ? rounded : op(IF, fits, nearest, rounded);
        return of(value, op(IF, fits, error, nan), LONG_LIMIT, mayRound, true);
    }

    // Steps

    private int errorOrZero(Pair x) {
        if (!x.mayRound) return zero;
        return x.mayBeDouble ? op(IF, isNumber(x.error), x.error, zero) : x.error;
    }

    private int isNumber(int value) {
        return op(EQUAL, value, value);
    }

    /** Adds two errors, with no step if one is known to be zero. */
    int plus(int a, int b) {
        return tape.isZero(a) ? b : tape.isZero(b) ? a : op(ADD, a, b);
    }

    /** Scales an error, with no step if it is known to be zero. */
    private int times(int factor, int error) {
        return tape.isZero(error) ? zero : op(MULTIPLY, factor, error);
    }

    private int op(Operation operation, int... operands) {
        return tape.op(operation, operands);
    }
}
