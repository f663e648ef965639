package dev.culebra.formula;

import java.util.Arrays;

/**
 * Evaluates a tape in Java, for where there is no back end. Over columns it takes one step at a time for a whole batch
 * of rows, so that the cost of dispatch is shared and HotSpot vectorises the arithmetic.
 */
public final class TapeEvaluator {
    private static final int BATCH_ROWS = 512;
    /** Batches shrink to keep all the registers within this many doubles. */
    private static final int SCRATCH_DOUBLES = 1 << 17;

    private final Step[] steps;
    /** Each step has a register for its result, which is used again once that result has had its last reader. */
    private final int[] registerOf;

    private final int registers;

    public TapeEvaluator(Tape tape) {
        steps = tape.steps;
        int[] lastUse = new int[steps.length];
        for (int k = 0; k < steps.length; k++) {
            for (int operand : steps[k].operands()) lastUse[operand] = k;
        }
        registerOf = new int[steps.length];
        int[] free = new int[steps.length];
        int freeCount = 0;
        int used = 0;
        for (int k = 0; k < steps.length; k++) {
            for (int operand : steps[k].operands()) {
                if (lastUse[operand] != k) continue;
                lastUse[operand] = 0; // Otherwise x*x would free its register twice.
                free[freeCount++] = registerOf[operand];
            }
            registerOf[k] = freeCount > 0 ? free[--freeCount] : used++;
        }
        registers = used;
    }

    /** Evaluates one row, which has a double for each variable. */
    public double evaluate(double[] row) {
        double[] values = new double[registers];
        double result = 0;
        for (int k = 0; k < steps.length; k++) {
            Step step = steps[k];
            result = switch (step.operation()) {
                case NUMBER -> step.number();
                case VARIABLE -> row[step.variable()];
                case ADD -> values[operand(step, 0)] + values[operand(step, 1)];
                case SUBTRACT -> values[operand(step, 0)] - values[operand(step, 1)];
                case MULTIPLY -> values[operand(step, 0)] * values[operand(step, 1)];
                case DIVIDE -> values[operand(step, 0)] / values[operand(step, 1)];
                default ->
                    step.operation()
                            .apply(values[operand(step, 0)], values[operand(step, 1)], values[operand(step, 2)]);
            };
            values[registerOf[k]] = result;
        }
        return result;
    }

    /** Writes the first rows of some plain columns' results to a column of doubles. */
    public void evaluate(ColumnData[] columns, int rows, ColumnData out) {
        int batch = Math.min(rows, Math.clamp(SCRATCH_DOUBLES / registers, 1, BATCH_ROWS));
        double[][] values = new double[registers][batch];
        for (int from = 0; from < rows; ) {
            int count = Math.min(batch, rows - from);
            for (int k = 0; k < steps.length; k++) {
                Step step = steps[k];
                double[] into = values[registerOf[k]];
                switch (step.operation()) {
                    case NUMBER -> Arrays.fill(into, step.number());
                    case VARIABLE -> columns[step.variable()].read(from, into, 0, count);
                    case ROUNDING_ERROR -> columns[step.variable()].readRoundingErrors(from, into, 0, count);
                    default -> apply(step, values, into, count);
                }
            }
            out.slice(from, count).write(values[registerOf[steps.length - 1]], null, count);
            from += count;
        }
    }

    private void apply(Step step, double[][] values, double[] into, int count) {
        Operation operation = step.operation();
        double[] a = values[operand(step, 0)];
        double[] b = values[operand(step, 1)];
        double[] c = values[operand(step, 2)];
        switch (operation) {
            case ADD -> {
                for (int i = 0; i < count; i++) into[i] = a[i] + b[i];
            }
            case SUBTRACT -> {
                for (int i = 0; i < count; i++) into[i] = a[i] - b[i];
            }
            case MULTIPLY -> {
                for (int i = 0; i < count; i++) into[i] = a[i] * b[i];
            }
            case DIVIDE -> {
                for (int i = 0; i < count; i++) into[i] = a[i] / b[i];
            }
            default -> {
                for (int i = 0; i < count; i++) into[i] = operation.apply(a[i], b[i], c[i]);
            }
        }
    }

    /** Returns the register of a step's operand. For a place past its last operand, any register will do. */
    private int operand(Step step, int place) {
        int[] operands = step.operands();
        return registerOf[operands[place < operands.length ? place : 0]];
    }
}
