package dev.culebra.formula;

import dev.culebra.formula.ChoiceArms.Arm;
import java.util.ArrayList;
import java.util.List;

/**
 * Reorders a tape for stencils, so that a trip can jump over a costly arm of a choice that none of its rows takes. Such
 * an arm starts with a step that tells which rows do. The other rows hand a harmless number to its costly operations,
 * and so never take their slow paths. For {@code c ? log(x) : 0}:
 *
 * <pre>
 * m = c and c    skip if no m {  t = m ? x : 0.75    u = log(t)  }    c ? u : 0
 * </pre>
 */
final class SkippableArms {
    /** Every function is quick for this operand. */
    private static final double HARMLESS = 0.75;

    private static final int ALL_ROWS = -1;

    final Step[] steps;

    /** For a step that starts an arm, this has the last step of that arm. For any other it has 0. */
    final int[] lastSkipped;

    private SkippableArms(Step[] steps, int[] lastSkipped) {
        this.steps = steps;
        this.lastSkipped = lastSkipped;
    }

    static SkippableArms of(Step[] steps) {
        boolean hasChoice = false;
        for (Step step : steps) hasChoice |= step.operation().isChoice();
        if (!hasChoice) return new SkippableArms(steps, new int[steps.length]);
        Rewriter rewriter = new Rewriter(steps);
        rewriter.copy(rewriter.arms.root, ALL_ROWS);
        int[] lastSkipped = new int[rewriter.result.size()];
        for (int[] skip : rewriter.skips) lastSkipped[skip[0]] = skip[1];
        return new SkippableArms(rewriter.result.toArray(new Step[0]), lastSkipped);
    }

    private static final class Rewriter {
        final List<Step> result = new ArrayList<>();
        final List<int[]> skips = new ArrayList<>();
        final ChoiceArms arms;
        private final Step[] steps;
        private final int[] copies;

        Rewriter(Step[] steps) {
            this.steps = steps;
            arms = new ChoiceArms(steps);
            copies = new int[steps.length];
        }

        /** Copies the steps of an arm, whose rows are those in which the step {@code rows} is not zero. */
        void copy(Arm arm, int rows) {
            for (int k : arm.steps.reversed()) {
                Step step = steps[k];
                Arm[] choice = arms.of(k);
                for (int side = 0; choice != null && side < choice.length; side++) {
                    if (choice[side].isWorthSkipping(step)) copySkippable(choice[side], rows, step, side == 0);
                    else copy(choice[side], rows);
                }
                int[] operands = step.operands().clone();
                for (int n = 0; n < operands.length; n++) {
                    operands[n] = copies[operands[n]];
                    if (rows == ALL_ROWS || !step.operation().isCostly()) continue;
                    if (result.get(operands[n]).operation() == Operation.NUMBER) continue;
                    int harmless = add(Step.number(HARMLESS, step.offset()));
                    operands[n] = add(Step.of(Operation.IF, step.offset(), rows, operands[n], harmless));
                }
                copies[k] = add(step.withOperands(operands));
            }
        }

        private void copySkippable(Arm arm, int outerRows, Step choice, boolean isTrueArm) {
            int rows = copies[choice.operands()[0]];
            if (!isTrueArm) rows = add(Step.of(Operation.NOT, choice.offset(), rows));
            if (isTrueArm || outerRows != ALL_ROWS) {
                rows = add(Step.of(Operation.AND, choice.offset(), rows, outerRows == ALL_ROWS ? rows : outerRows));
            }
            copy(arm, rows);
            skips.add(new int[] {rows, result.size() - 1});
        }

        private int add(Step step) {
            result.add(step);
            return result.size() - 1;
        }
    }
}
