package dev.culebra.formula;

/**
 * One operation of a {@link Tape}.
 *
 * @param operands the indices of earlier steps
 * @param number the value of a {@code NUMBER}
 * @param variable which of the formula's variables a {@code VARIABLE} reads
 * @param offset where it is written in the text
 */
@SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
record Step(Operation operation, int[] operands, double number, int variable, int offset) {
    private static final int[] NO_OPERANDS = {};

    static Step number(double value, int offset) {
        return new Step(Operation.NUMBER, NO_OPERANDS, value, -1, offset);
    }

    static Step variable(int index, int offset) {
        return new Step(Operation.VARIABLE, NO_OPERANDS, 0, index, offset);
    }

    static Step of(Operation operation, int offset, int... operands) {
        return new Step(operation, operands, 0, -1, offset);
    }

    Step withOperands(int[] others) {
        return new Step(operation, others, number, variable, offset);
    }
}
