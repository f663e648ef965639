package dev.culebra.formula;

import java.util.Arrays;

/**
 * One operation of a {@link Tape}.
 *
 * @param operands the indices of earlier steps
 * @param number the value of a {@code NUMBER}
 * @param error what {@code number} lacks of the whole number that was written, or NaN if none was written
 * @param variable which of the formula's variables a {@code VARIABLE} or a {@code ROUNDING_ERROR} reads
 * @param offset where the step is written in the text
 */
@SuppressWarnings("ArrayRecordComponent") // Steps are compared by computesSameAs, never by equals.
record Step(Operation operation, int[] operands, double number, double error, int variable, int offset) {
    private static final int[] NO_OPERANDS = {};

    static Step number(double value, int offset) {
        return number(value, Double.NaN, offset);
    }

    static Step number(double value, double error, int offset) {
        return new Step(Operation.NUMBER, NO_OPERANDS, value, error, -1, offset);
    }

    static Step variable(int index, int offset) {
        return new Step(Operation.VARIABLE, NO_OPERANDS, 0, 0, index, offset);
    }

    static Step roundingError(int variable, int variableStep, int offset) {
        return new Step(Operation.ROUNDING_ERROR, new int[] {variableStep}, 0, 0, variable, offset);
    }

    static Step of(Operation operation, int offset, int... operands) {
        return new Step(operation, operands, 0, 0, -1, offset);
    }

    Step withOperands(int[] others) {
        return new Step(operation, others, number, error, variable, offset);
    }

    /** Returns the step for another tape, in which {@code copies} has the index of each earlier step. */
    Step withOperandsFrom(int[] copies) {
        boolean isSame = true;
        for (int operand : operands) isSame &= copies[operand] == operand;
        if (isSame) return this;
        int[] others = new int[operands.length];
        for (int n = 0; n < others.length; n++) others[n] = copies[operands[n]];
        return withOperands(others);
    }

    boolean computesSameAs(Step other) {
        return operation == other.operation
                && variable == other.variable
                && Double.compare(number, other.number) == 0
                && Arrays.equals(operands, other.operands);
    }
}
