package dev.culebra.formula;

import java.util.Arrays;

/** Collects the steps of a {@link Tape}. A step is known by its index, which is what the methods take and return. */
final class TapeBuilder {
    private Step[] steps = new Step[32];
    private int size;

    private final int limit;
    /** The message for too many steps starts with these words. */
    private final String cause;

    /** New steps are attributed to this place in the text. */
    int offset;

    TapeBuilder(int limit, String cause) {
        this.limit = limit;
        this.cause = cause;
    }

    int size() {
        return size;
    }

    Step get(int step) {
        return steps[step];
    }

    int add(Step step) {
        requireRoom(1, step.offset());
        if (size == steps.length) steps = Arrays.copyOf(steps, 2 * size);
        steps[size] = step;
        return size++;
    }

    /** Throws a {@link Mistake} at that place in the text if so many more steps would pass the limit. */
    void requireRoom(int count, int place) {
        if (size + count > limit) throw tooMany(cause, limit, place);
    }

    static Mistake tooMany(String cause, int limit, int place) {
        return new Mistake(place, cause + ", the formula passes the limit of " + limit + " operations");
    }

    /** Adds a step of another tape, as {@link #op} does. {@code copies} has the copy of each earlier one. */
    int copy(Step step, int[] copies) {
        if (step.operands().length == 0) return add(step);
        offset = step.offset();
        return op(step.operation(), step.withOperandsFrom(copies).operands());
    }

    int constant(double value) {
        return add(Step.number(value, offset));
    }

    boolean isConstant(int step) {
        return get(step).operation() == Operation.NUMBER;
    }

    boolean isZero(int step) {
        return isConstant(step) && get(step).number() == 0;
    }

    /** Adds an operation as it is written. A square is exactly a product, and as one it does not count as a call. */
    int write(Operation operation, int... operands) {
        boolean isSquare = operation == Operation.POW
                && isConstant(operands[1])
                && get(operands[1]).number() == 2;
        return add(
                isSquare
                        ? Step.of(Operation.MULTIPLY, offset, operands[0], operands[0])
                        : Step.of(operation, offset, operands));
    }

    /** Adds an operation, or its result if the operands are constants and every way of running would give that. */
    int op(Operation operation, int... operands) {
        if (operation == Operation.IF && isConstant(operands[0])) return operands[isZero(operands[0]) ? 2 : 1];
        for (int operand : operands) if (!isConstant(operand)) return unfolded(operation, operands);
        double[] values = new double[Operation.MAX_ARITY];
        for (int k = 0; k < operands.length; k++) values[k] = get(operands[k]).number();
        double result = operation.apply(values[0], values[1], values[2]);
        boolean isWholePower = operation == Operation.POW
                && ExactPairs.isSmallWhole(values[0])
                && ExactPairs.isSmallWhole(values[1])
                && values[1] >= 0
                && ExactPairs.isSmallWhole(result);
        return operation.isExact() || isWholePower ? constant(result) : unfolded(operation, operands);
    }

    /** The form of a power is chosen here, so that every tier takes the same and gives the same bits. */
    private int unfolded(Operation operation, int[] operands) {
        boolean isFixed = operation == Operation.POW
                && isConstant(operands[1])
                && OperationEmitter.isFixedExponent(get(operands[1]).number());
        return add(Step.of(isFixed ? Operation.FIXED_POWER : operation, offset, operands));
    }

    /** Returns all the steps up to the result. */
    Step[] upTo(int result) {
        return Arrays.copyOf(steps, result + 1);
    }

    /** Does what {@link #neededFor} does, but puts all that a step's last operand needs before its other operands. */
    Step[] lastOperandsFirst(int result) {
        Step[] kept = new Step[result + 1];
        int count = 0;
        int[] renumbered = new int[result + 1];
        Arrays.fill(renumbered, -1);
        int[] waiting = new int[result + 1];
        int depth = 0;
        waiting[depth++] = result;
        while (depth > 0) {
            int k = waiting[depth - 1];
            int missing = -1;
            for (int operand : get(k).operands()) if (renumbered[operand] < 0) missing = operand;
            if (missing >= 0) {
                waiting[depth++] = missing;
            } else {
                depth--;
                renumbered[k] = count;
                kept[count++] = get(k).withOperandsFrom(renumbered);
            }
        }
        return Arrays.copyOf(kept, count);
    }

    /** Returns the steps that the result depends on, renumbered, with the result last. */
    Step[] neededFor(int result) {
        boolean[] isNeeded = new boolean[result + 1];
        isNeeded[result] = true;
        for (int k = result; k >= 0; k--) {
            if (isNeeded[k]) for (int operand : get(k).operands()) isNeeded[operand] = true;
        }
        Step[] kept = new Step[result + 1];
        int count = 0;
        int[] renumbered = new int[result + 1];
        for (int k = 0; k <= result; k++) {
            if (!isNeeded[k]) continue;
            renumbered[k] = count;
            kept[count++] = get(k).withOperandsFrom(renumbered);
        }
        return Arrays.copyOf(kept, count);
    }
}
