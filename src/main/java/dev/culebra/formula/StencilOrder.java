package dev.culebra.formula;

import dev.culebra.formula.ChoiceArms.Arm;
import java.util.ArrayList;
import java.util.List;

/**
 * Puts a tape's steps in the order in which stencils run them. Those that are the same for every row go before the
 * loop. A costly arm of a choice starts with a step that tells which rows take it, so that a trip with none can jump
 * over it. The other rows hand a harmless number to its costly operations, and so never take their slow paths. For
 * {@code c ? log(x) : 0}:
 *
 * <pre>
 * m = c and c    skip if no m {  t = m ? x : 0.75    u = log(t)  }    c ? u : 0
 * </pre>
 */
final class StencilOrder {
    /** Every function is quick for this operand. */
    private static final double HARMLESS = 0.75;

    private static final int ALL_ROWS = -1;

    final List<Step> steps;

    /** The loop starts with the step at this index. */
    final int loopStart;

    /** Each of these has the step that starts an arm, and the last step of that arm. */
    final List<int[]> skips = new ArrayList<>();

    private final Step[] tape;
    private final boolean[] isHoisted;
    private final int[] copies;

    StencilOrder(Step[] tape, ColumnType[] types) {
        this.tape = tape;
        steps = new ArrayList<>(tape.length);
        copies = new int[tape.length];
        isHoisted = invariants(tape, types);
        boolean hasChoice = false;
        for (int k = 0; k < tape.length; k++) {
            hasChoice |= tape[k].operation().isChoice();
            if (isHoisted[k]) copy(k, ALL_ROWS);
        }
        loopStart = steps.size();
        if (hasChoice) {
            ChoiceArms arms = new ChoiceArms(tape);
            copy(arms, arms.root, ALL_ROWS);
        } else {
            for (int k = 0; k < tape.length; k++) if (!isHoisted[k]) copy(k, ALL_ROWS);
        }
    }

    /** Marks the steps that are the same for every row. If the result is, it marks none, so that arms are skipped. */
    private static boolean[] invariants(Step[] tape, ColumnType[] types) {
        boolean[] isInvariant = new boolean[tape.length];
        for (int k = 0; k < tape.length; k++) {
            isInvariant[k] = tape[k].operation() != Operation.VARIABLE || types[tape[k].variable()].isScalar();
            for (int operand : tape[k].operands()) isInvariant[k] &= isInvariant[operand];
        }
        return isInvariant[tape.length - 1] ? new boolean[tape.length] : isInvariant;
    }

    /** Copies the steps of an arm, whose rows are those in which the step {@code rows} is not zero. */
    private void copy(ChoiceArms arms, Arm arm, int rows) {
        for (int k : arm.steps.reversed()) {
            if (isHoisted[k]) continue;
            Arm[] choice = arms.of(k);
            for (int side = 0; choice != null && side < choice.length; side++) {
                if (!choice[side].isWorthSkipping(tape[k])) {
                    copy(arms, choice[side], rows);
                    continue;
                }
                int own = rowsOfArm(tape[k], side == 0, rows);
                copy(arms, choice[side], own);
                skips.add(new int[] {own, steps.size() - 1});
            }
            copy(k, rows);
        }
    }

    private int rowsOfArm(Step choice, boolean isTrueArm, int outerRows) {
        int rows = copies[choice.operands()[0]];
        if (!isTrueArm) rows = add(Step.of(Operation.NOT, choice.offset(), rows));
        if (!isTrueArm && outerRows == ALL_ROWS) return rows;
        return add(Step.of(Operation.AND, choice.offset(), rows, outerRows == ALL_ROWS ? rows : outerRows));
    }

    private void copy(int k, int rows) {
        Step step = tape[k].withOperandsFrom(copies);
        int[] operands = step.operands();
        for (int n = 0;
                n < operands.length && rows != ALL_ROWS && step.operation().isCostly();
                n++) {
            if (steps.get(operands[n]).operation() == Operation.NUMBER) continue;
            int harmless = add(Step.number(HARMLESS, step.offset()));
            operands[n] = add(Step.of(Operation.IF, step.offset(), rows, operands[n], harmless));
        }
        copies[k] = add(step);
    }

    private int add(Step step) {
        steps.add(step);
        return steps.size() - 1;
    }
}
