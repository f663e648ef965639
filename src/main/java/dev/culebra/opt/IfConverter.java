package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;

/**
 * Replaces a branch between short, harmless arms by selects. It bets that computing a few more values costs less than
 * a branch that may be unpredictable, and stakes the more, the more evenly the branch was measured to go. Inner choices go first, a round at a time.
 */
final class IfConverter extends Copier {
    /** Both arms and the selects together may cost this much, if the branch was not measured. */
    private static final int GUESSED_BUDGET = 8;

    /** A lone select, which may become a min or a max, is no dearer than any branch. */
    private static final int MIN_COST = 2;

    private static final int MAX_COST = 12;
    /** This many cheap instructions run in the time that a mispredicted branch loses. */
    private static final int MISPREDICTION = 64;

    private static final int MAX_ROUNDS = 3;

    private IfConverter(Function source) {
        super(source);
    }

    static Function run(Function function) {
        Function current = function;
        for (int round = 0; round < MAX_ROUNDS && hasCandidate(current); round++)
            current = new IfConverter(current).run();
        return current;
    }

    private static boolean hasCandidate(Function function) {
        for (Block block : function.blocks()) if (pays(block)) return true;
        return false;
    }

    private static boolean pays(Block block) {
        if (block.terminator().op != Op.BRANCH || block.isCold()) return false;
        Block yes = block.successors()[0];
        Block no = block.successors()[1];
        if (!isCheapArm(yes) || !isCheapArm(no) || yes.successors()[0] != no.successors()[0]) return false;
        double rarer = Math.min(yes.probability(), no.probability());
        double budget = yes.isMeasured() ? Math.clamp(rarer * MISPREDICTION, MIN_COST, MAX_COST) : GUESSED_BUDGET;
        boolean isErratic = yes.isMeasured() && budget == MAX_COST;
        int cost = yes.body().size() + no.body().size();
        Value[] ifYes = yes.terminator().args;
        Value[] ifNo = no.terminator().args;
        for (int k = 0; k < ifYes.length; k++) {
            if (ifYes[k] == ifNo[k]) continue;
            if (ifYes[k].type.isVector()) return false;
            if (!isErratic && (isBestSoFar(ifYes[k], block) || isBestSoFar(ifNo[k], block))) return false;
            cost += ifYes[k].type.isFloat() ? 2 : 1;
        }
        return cost <= budget;
    }

    private static boolean isCheapArm(Block arm) {
        if (arm.isCold() || arm.terminator().op != Op.JUMP || arm.body().size() > MAX_COST) return false;
        for (Value value : arm.body()) {
            boolean isSlow = value.op == Op.DIV || value.op == Op.REM || value.op == Op.SQRT;
            if (!value.op.isLanewise() || isSlow || value.type.isVector()) return false;
        }
        return true;
    }

    /**
     * Tells whether it is a loop's best so far, which the branch compares: a float, or the index of an element. That
     * branch is soon predictable, while a select would put its latency, and the load's, into each iteration.
     */
    private static boolean isBestSoFar(Value value, Block branching) {
        Loop loop = value.block.loop();
        if (value.op != Op.PARAM || loop == null || loop.header != value.block) return false;
        for (Value compared : branching.terminator().args[0].args) {
            if (compared == value ? value.type.isFloat() : isElementAt(compared, value, loop)) return true;
        }
        return false;
    }

    /** Tells whether a value is computed, through a load, from the index and the loop's invariants alone. */
    private static boolean isElementAt(Value value, Value index, Loop loop) {
        boolean isLoaded = false;
        Value link = value;
        for (int steps = 0; steps < GUESSED_BUDGET && link != index; steps++) {
            isLoaded |= link.op == Op.LOAD;
            Value varying = null;
            for (Value arg : link.args) {
                if (!loop.defines(arg)) continue;
                if (varying != null && varying != arg) return false;
                varying = arg;
            }
            if (varying == null) return false;
            link = varying;
        }
        return isLoaded && link == index;
    }

    @Override
    protected void copyTerminator(Block old) {
        if (!pays(old)) {
            super.copyTerminator(old);
            return;
        }
        Value[] ifYes = resultsOf(old.successors()[0]);
        Value[] ifNo = resultsOf(old.successors()[1]);
        Value condition = map(old.terminator().args[0]);
        b.at(old.terminator().position);
        for (int k = 0; k < ifYes.length; k++) {
            if (ifYes[k] != ifNo[k]) ifYes[k] = b.op(Op.SELECT, condition, ifYes[k], ifNo[k]);
        }
        b.jump(target(old.successors()[0].successors()[0]), ifYes);
    }

    private Value[] resultsOf(Block arm) {
        copyInstructions(arm);
        return jumpArguments(arm);
    }
}
