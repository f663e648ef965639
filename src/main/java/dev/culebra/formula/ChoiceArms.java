package dev.culebra.formula;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the steps that only one arm of a choice needs, so that a branch can skip them. In {@code x > 0 ? log(x) : 0}
 * the logarithm then never sees the rows that would take its slow path.
 *
 * <p>Arms nest, so they form a tree. Going backwards through the tape, each step is put in the innermost arm that holds
 * all its uses.
 */
final class ChoiceArms {
    /** Choices nested deeper than this compute both arms, which bounds the recursion over the tree. */
    private static final int MAX_DEPTH = 32;

    static final class Arm {
        /** These steps belong to this arm and to no inner one. The last step of the tape comes first. */
        final List<Integer> steps = new ArrayList<>();
        /** This is set if a step in this arm, or in an arm within it, is costly. */
        boolean isCostly;

        private final Arm parent;
        private final int depth;

        private Arm(@Nullable Arm parent) {
            this.parent = parent == null ? this : parent;
            this.depth = parent == null ? 0 : parent.depth + 1;
        }

        /** Tells whether a jump over this arm of a choice pays. */
        boolean isWorthSkipping(Step choice) {
            return isCostly || (choice.operation() == Operation.BRANCH && !steps.isEmpty());
        }

        /** Returns the innermost arm that holds both this one and the other. */
        private Arm around(Arm other) {
            Arm a = this;
            Arm b = other;
            while (a != b) {
                if (a.depth >= b.depth) a = a.parent;
                else b = b.parent;
            }
            return a;
        }
    }

    /** This arm holds the steps that every row computes. */
    final Arm root = new Arm(null);

    private final Arm[] @Nullable [] ofChoice;

    ChoiceArms(Step[] steps) {
        ofChoice = new Arm[steps.length][];
        Arm[] home = new Arm[steps.length];
        home[steps.length - 1] = root;
        for (int k = steps.length - 1; k >= 0; k--) {
            Operation operation = steps[k].operation();
            // A load under a branch would need a mask.
            Arm arm = operation == Operation.VARIABLE ? root : home[k];
            arm.steps.add(k);
            for (Arm outer = arm; operation.isCostly() && !outer.isCostly; outer = outer.parent) outer.isCostly = true;
            Arm[] arms = operation.isChoice() && arm.depth < MAX_DEPTH ? new Arm[] {new Arm(arm), new Arm(arm)} : null;
            ofChoice[k] = arms;
            int[] operands = steps[k].operands();
            for (int place = 0; place < operands.length; place++) {
                Arm user = arms != null && place > 0 ? arms[place - 1] : arm;
                Arm known = home[operands[place]];
                home[operands[place]] = known == null ? user : known.around(user);
            }
        }
    }

    /** Returns a choice's arm for true and its arm for false, or null if the step is no choice. */
    Arm @Nullable [] of(int step) {
        return ofChoice[step];
    }
}
