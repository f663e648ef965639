package dev.culebra.formula;

import dev.culebra.formula.ChoiceArms.Arm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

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

    final Step[] steps;

    /** A step that has one of these takes two operands to compare in place of its first. */
    final @Nullable Operation[] comparisons;

    /** The loop starts with the step at this index. */
    final int loopStart;

    /** Each of these has the step that starts an arm, and the last step of that arm. */
    final List<int[]> skips = new ArrayList<>();

    private final List<Step> ordered;
    private final Step[] tape;
    private final boolean[] isHoisted;
    private final int[] copies;

    StencilOrder(Step[] tape, ColumnType[] types) {
        this.tape = tape;
        ordered = new ArrayList<>(tape.length);
        copies = new int[tape.length];
        isHoisted = invariants(tape, types);
        boolean hasChoice = false;
        boolean hasComparison = false;
        for (int k = 0; k < tape.length; k++) {
            hasChoice |= tape[k].operation().isChoice();
            hasComparison |= tape[k].operation().isComparison();
            if (isHoisted[k]) copy(k, ALL_ROWS);
        }
        loopStart = ordered.size();
        if (hasChoice) {
            ChoiceArms arms = new ChoiceArms(tape);
            copy(arms, arms.root, ALL_ROWS);
        } else {
            for (int k = 0; k < tape.length; k++) if (!isHoisted[k]) copy(k, ALL_ROWS);
        }
        steps = ordered.toArray(new Step[0]);
        comparisons = new Operation[steps.length];
        if (hasComparison) fuseComparisons();
    }

    /** Moves a comparison into the one step that tests it, so that its mask never becomes a number in memory. */
    private void fuseComparisons() {
        int[] uses = new int[steps.length];
        for (Step step : steps) for (int operand : step.operands()) uses[operand]++;
        for (int k = loopStart; k < steps.length; k++) {
            Operation operation = steps[k].operation();
            int[] operands = steps[k].operands();
            boolean isSymmetric = operation == Operation.AND || operation == Operation.OR;
            if (isSymmetric && canFuse(operands[1], uses)) operands = new int[] {operands[1], operands[0]};
            if (!(isSymmetric || operation.isChoice()) || !canFuse(operands[0], uses)) continue;
            Step comparison = steps[operands[0]];
            int[] all = Arrays.copyOf(comparison.operands(), operands.length + 1);
            System.arraycopy(operands, 1, all, 2, operands.length - 1);
            comparisons[k] = comparison.operation();
            steps[k] = steps[k].withOperands(all);
            // A number takes no instructions, and keeps the later steps at their indices.
            steps[operands[0]] = Step.number(0, comparison.offset());
        }
    }

    private boolean canFuse(int step, int[] uses) {
        return step >= loopStart && uses[step] == 1 && steps[step].operation().isComparison();
    }

    /** Marks the steps that are the same for every row. It marks none if the result is, so that arms are
     * skipped, or if they are only numbers and variables. */
    private static boolean[] invariants(Step[] tape, ColumnType[] types) {
        boolean[] isInvariant = new boolean[tape.length];
        boolean isWorthIt = false;
        for (int k = 0; k < tape.length; k++) {
            int[] operands = tape[k].operands();
            boolean isSame = tape[k].operation() != Operation.VARIABLE || types[tape[k].variable()].isScalar();
            for (int operand : operands) isSame &= isInvariant[operand];
            isInvariant[k] = isSame;
            isWorthIt |= isSame && operands.length > 0;
        }
        return isWorthIt && !isInvariant[tape.length - 1] ? isInvariant : new boolean[tape.length];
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
                skips.add(new int[] {own, ordered.size() - 1});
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
        copies[k] = add(rows != ALL_ROWS && step.operation().isCostly() ? madeHarmless(step, rows) : step);
    }

    private Step madeHarmless(Step step, int rows) {
        int[] operands = step.operands().clone();
        for (int n = 0; n < operands.length; n++) {
            if (ordered.get(operands[n]).operation() == Operation.NUMBER) continue;
            int harmless = add(Step.number(HARMLESS, step.offset()));
            operands[n] = add(Step.of(Operation.IF, step.offset(), rows, operands[n], harmless));
        }
        return step.withOperands(operands);
    }

    private int add(Step step) {
        ordered.add(step);
        return ordered.size() - 1;
    }
}
