package dev.culebra.formula;

import static dev.culebra.formula.ExactPairs.SMALL;

import dev.culebra.formula.ExactPairs.Pair;
import java.util.OptionalLong;

/**
 * Rewrites a tape so that its whole numbers are exact within 64 bits. This class decides which operations give whole
 * numbers, and {@link ExactPairs} writes their steps.
 *
 * <p>The new tape still holds only operations on doubles, so everything that runs a tape gives the same bits. Where the
 * magnitudes show that doubles are exact already, or nothing reads an error, the steps come out as they went in.
 */
public final class WholeNumbers {
    private static final double INT_LIMIT = 0x1p31;
    private static final int NONE = -1;

    /** A test for small numbers pays where the exact steps are this many times heavier than the written ones. */
    private static final double SHORTCUT_GAIN = 1.5;

    private final TapeBuilder tape = new TapeBuilder(FormulaLimits.EXACT_STEPS, "with its whole numbers kept exact");
    private final ExactPairs pairs = new ExactPairs(tape);
    private final Step[] written;
    /** Each written step has its exact value here. */
    private final Pair[] values;

    private final Pair result;

    /** Whether the step being rewritten depends on a column of whole numbers, or on a constant that a double rounds. */
    private boolean hasWholeInput;

    /** The array has a type for each variable. */
    WholeNumbers(Step[] steps, ColumnType[] types) {
        written = steps;
        values = new Pair[steps.length];
        boolean[] wholeInputs = new boolean[steps.length];
        for (int k = 0; k < steps.length; k++) {
            Step step = steps[k];
            tape.offset = step.offset();
            hasWholeInput = false;
            Pair[] operands = new Pair[step.operands().length];
            for (int n = 0; n < operands.length; n++) {
                operands[n] = values[step.operands()[n]];
                // The condition of a choice is no part of its value.
                if (n > 0 || step.operation() != Operation.IF) hasWholeInput |= wholeInputs[step.operands()[n]];
            }
            Pair value = switch (step.operation()) {
                case NUMBER -> literal(step);
                case VARIABLE -> variable(step, types[step.variable()].numbers);
                default -> apply(step.operation(), operands);
            };
            if (isSmallWholeConstant(value.nearest())) value = pairs.ofSmall(value.nearest(), 0);
            values[k] = value;
            wholeInputs[k] = !pairs.isDouble(value)
                    && (tape.isConstant(value.nearest())
                            ? value.mayRound()
                            : hasWholeInput || step.operation() == Operation.VARIABLE);
        }
        result = values[steps.length - 1];
    }

    /** Returns the new steps, of which the last gives the double nearest to the result. */
    Step[] steps() {
        Step[] exact = tape.neededFor(result.nearest());
        boolean isMuchHeavier =
                exact.length > written.length && Tape.weightOf(exact) > SHORTCUT_GAIN * Tape.weightOf(written);
        return isMuchHeavier ? tape.neededFor(withShortcut()) : exact;
    }

    /**
     * Most whole numbers that could be large are not. This adds the steps as they were written, and returns a branch
     * that takes their result in the rows where every whole number is small, because there the doubles are exact.
     */
    private int withShortcut() {
        int[] plain = new int[written.length];
        int allAreSmall = NONE;
        for (int k = 0; k < written.length; k++) {
            Step step = written[k];
            tape.offset = step.offset();
            plain[k] = values[k].nearest();
            boolean isConstant = tape.isConstant(plain[k]);
            if (!isConstant && step.operation() != Operation.VARIABLE) {
                int[] operands = step.operands().clone();
                for (int n = 0; n < operands.length; n++) operands[n] = plain[operands[n]];
                plain[k] = tape.op(step.operation(), operands);
            }
            if (values[k].bound() < SMALL) continue;
            if (isConstant) return result.nearest();
            int isSmall = tape.op(Operation.LESS, tape.op(Operation.ABS, plain[k]), tape.constant(SMALL));
            allAreSmall = allAreSmall == NONE ? isSmall : tape.op(Operation.AND, allAreSmall, isSmall);
        }
        if (allAreSmall == NONE) return result.nearest();
        return tape.op(Operation.BRANCH, allAreSmall, plain[plain.length - 1], result.nearest());
    }

    /** Returns the steps that give what {@link #steps} lacks of the result, which is NaN where that is not whole. */
    Step[] errorSteps() {
        return tape.neededFor(result.error());
    }

    Step[] pairSteps() {
        return tape.neededFor(tape.write(Operation.PAIR, result.nearest(), result.error()));
    }

    /** Tells whether the result can be a whole number that no double holds. */
    boolean mayRound() {
        return result.mayRound();
    }

    /** Tells whether every result but NaN is a whole number. */
    boolean isWhole() {
        return !result.mayBeDouble();
    }

    /** Returns the result if it is the same long in every row. */
    OptionalLong constant() {
        if (!tape.isConstant(result.nearest()) || !tape.isConstant(result.error())) return OptionalLong.empty();
        return ExactPairs.asLong(
                tape.get(result.nearest()).number(), tape.get(result.error()).number());
    }

    private boolean isSmallWholeConstant(int step) {
        return tape.isConstant(step) && ExactPairs.isSmallWhole(tape.get(step).number());
    }

    private Pair literal(Step step) {
        int nearest = tape.constant(step.number());
        if (Double.isNaN(step.error())) return pairs.ofDouble(nearest);
        return pairs.of(nearest, tape.constant(step.error()), Math.abs(step.number()), true, false);
    }

    private Pair variable(Step step, NumberType type) {
        int nearest = tape.add(step);
        return switch (type) {
            case DOUBLE -> pairs.ofDouble(nearest);
            case INT -> pairs.ofSmall(nearest, INT_LIMIT);
            case LONG -> {
                int error = tape.add(Step.roundingError(step.variable(), nearest, step.offset()));
                yield pairs.of(nearest, error, ExactPairs.LONG_LIMIT, true, false);
            }
        };
    }

    private Pair apply(Operation operation, Pair... operands) {
        Pair x = operands[0];
        return switch (operation) {
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                pairs.ofSmall(pairs.compare(operation, x, operands[1]), 1);
            case NOT, AND, OR, SIGN -> pairs.ofSmall(onDoubles(operation, operands), 1);
            case IF -> pairs.choose(x.nearest(), onDoubles(operation, operands), operands[1], operands[2]);
            case MIN, MAX -> extreme(operation, x, operands[1]);
            case CLAMP -> apply(Operation.MIN, apply(Operation.MAX, x, operands[1]), operands[2]);
            case NEGATE, ABS, COPY_SIGN ->
                pairs.isDouble(x) ? asDouble(operation, operands) : pairs.withSign(x, onDoubles(operation, operands));
            case FLOOR, CEIL, TRUNC, RINT, ROUND ->
                pairs.of(onDoubles(operation, x), x.error(), x.bound(), x.mayRound(), x.mayBeDouble());
            case ADD, SUBTRACT, MULTIPLY, REMAINDER, FLOOR_MOD, FLOOR_DIV, POW -> arithmetic(operation, x, operands[1]);
            case FMA -> multiplyAdd(x, operands[1], operands[2]);
            default -> asDouble(operation, operands);
        };
    }

    private Pair extreme(Operation operation, Pair x, Pair y) {
        if (pairs.isDouble(x) && pairs.isDouble(y)) return asDouble(operation, x, y);
        int takesY = pairs.compare(operation == Operation.MIN ? Operation.LESS : Operation.GREATER, y, x);
        return pairs.choose(takesY, onDoubles(operation, x, y), y, x);
    }

    private Pair multiplyAdd(Pair x, Pair y, Pair addend) {
        Pair product = arithmetic(Operation.MULTIPLY, x, y);
        Pair sum = arithmetic(Operation.ADD, product, addend);
        int fused = onDoubles(Operation.FMA, x, y, addend);
        if (sum.bound() >= SMALL) return pairs.orElse(sum, fused);
        return pairs.of(fused, sum.error(), sum.bound(), false, sum.mayBeDouble());
    }

    private Pair arithmetic(Operation operation, Pair x, Pair y) {
        if (pairs.isDouble(x) || pairs.isDouble(y)) return asDouble(operation, x, y);
        boolean mayBeDouble = x.mayBeDouble() || y.mayBeDouble();
        double bound = bound(operation, x, y);
        if (bound < SMALL && x.bound() < SMALL && y.bound() < SMALL) {
            int value = onDoubles(operation, x, y);
            int error = pairs.zeroIfWhole(x, y);
            // A division by zero gives an infinity, and zero times that is the NaN that marks a double.
            boolean mayBeInfinite = operation == Operation.FLOOR_DIV && !pairs.isNonzeroConstant(y);
            if (mayBeInfinite) error = pairs.plus(error, tape.op(Operation.MULTIPLY, value, pairs.zero));
            return pairs.of(value, error, bound, false, mayBeDouble || mayBeInfinite);
        }
        // In max(x, 1000)^6 over doubles, the rows that take the 1000 are no reason to slow down all the others.
        if (mayBeDouble && !hasWholeInput) return asDouble(operation, x, y);
        return switch (operation) {
            case ADD, SUBTRACT -> pairs.sum(operation, x, y, bound);
            case MULTIPLY -> pairs.product(x, y);
            case REMAINDER -> pairs.orElse(pairs.remainder(x, y), onDoubles(operation, x, y));
            case FLOOR_MOD -> pairs.orElse(pairs.floorMod(x, y), onDoubles(operation, x, y));
            case FLOOR_DIV -> pairs.orElse(pairs.floorDiv(x, y), onDoubles(operation, x, y));
            default -> power(x, y);
        };
    }

    /** Returns the most that the magnitude of a whole result can be. It is infinite if a power may be a fraction. */
    private double bound(Operation operation, Pair x, Pair y) {
        return switch (operation) {
            case ADD, SUBTRACT -> x.bound() + y.bound();
            case MULTIPLY -> x.bound() * y.bound();
            case REMAINDER, FLOOR_MOD -> y.bound();
            case FLOOR_DIV -> x.bound();
            default -> isNaturalConstant(y.nearest()) ? powerBound(x, y.nearest()) : Double.POSITIVE_INFINITY;
        };
    }

    private boolean isNaturalConstant(int step) {
        return tape.isConstant(step) && tape.get(step).number() >= 0;
    }

    private double powerBound(Pair base, int exponent) {
        return Math.pow(base.bound(), tape.get(exponent).number());
    }

    /**
     * A power is a square, times the base once more if the exponent is odd. Where the power fits a long, the root of
     * that square is small, and {@code pow} is exact for a result that a double holds.
     */
    private Pair power(Pair x, Pair y) {
        int exponent = y.nearest();
        int rounded = onDoubles(Operation.POW, x, y);
        int half = tape.op(Operation.FLOOR, tape.op(Operation.MULTIPLY, exponent, tape.constant(0.5)));
        int root = tape.op(Operation.POW, x.nearest(), half);
        boolean isConstant = tape.isConstant(exponent);
        // A constant root stays unfolded only if it is too large or no whole number.
        if (isConstant && (!isNaturalConstant(exponent) || (tape.isConstant(x.nearest()) && !tape.isConstant(root)))) {
            return pairs.ofDouble(rounded);
        }
        int error = pairs.zeroIfWhole(x, y);
        if (!isConstant) {
            error = tape.op(Operation.IF, tape.op(Operation.LESS_OR_EQUAL, pairs.zero, exponent), error, pairs.nan);
        }
        double bound = Math.min(ExactPairs.LONG_LIMIT, isConstant ? powerBound(x, half) : Double.POSITIVE_INFINITY);
        Pair factor = pairs.of(root, error, bound, false, true);
        Pair square = pairs.product(factor, factor);

        int isOdd = isOdd(exponent);
        if (y.mayRound()) isOdd = tape.op(Operation.OR, isOdd, isOdd(y.error()));
        if (tape.isZero(isOdd)) return pairs.orElse(square, rounded);
        Pair one = pairs.ofSmall(tape.constant(1), 1);
        Pair last = tape.isConstant(isOdd)
                ? x
                : pairs.choose(isOdd, tape.op(Operation.IF, isOdd, x.nearest(), one.nearest()), x, one);
        return pairs.orElse(pairs.product(square, last), rounded);
    }

    private int isOdd(int whole) {
        int half = tape.op(Operation.MULTIPLY, whole, tape.constant(0.5));
        return tape.op(Operation.NOT_EQUAL, half, tape.op(Operation.FLOOR, half));
    }

    private Pair asDouble(Operation operation, Pair... operands) {
        return pairs.ofDouble(onDoubles(operation, operands));
    }

    /** Adds the operation on the nearest doubles of the operands. */
    private int onDoubles(Operation operation, Pair... operands) {
        int[] steps = new int[operands.length];
        for (int k = 0; k < steps.length; k++) steps[k] = operands[k].nearest();
        return tape.op(operation, steps);
    }
}
