package dev.culebra.opt;

import dev.culebra.analysis.CountedLoop;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Objects;

/**
 * Turns a branch to a short way out, such as {@code if (x < 0) throw ...}, into a check. A check does not split its
 * block, and the later passes know how to prove, move and vectorise it.
 */
final class CheckFinder extends Copier {
    private static final int MAX_SIZE = 16;

    /** A check is taken to pass, so a way out that is more probable than this stays a branch and keeps its figure. */
    private static final double MAX_PROBABILITY = 1.0 / 256;

    private CheckFinder(Function source) {
        super(source);
    }

    static Function run(Function function) {
        for (Block block : function.blocks()) if (wayOut(block) >= 0) return new CheckFinder(function).run();
        return function;
    }

    /** Gives which successor of a branch is a short way out; or -1. */
    private static int wayOut(Block block) {
        if (block.terminator().op != Op.BRANCH) return -1;
        // A search that throws when it finds nothing is still a counted loop.
        if (block.isLoopHeader() && CountedLoop.of(Objects.requireNonNull(block.loop())) != null) return -1;
        return leavesAtOnce(block.successors()[0]) ? 0 : leavesAtOnce(block.successors()[1]) ? 1 : -1;
    }

    private static boolean leavesAtOnce(Block first) {
        if (first.probability() > MAX_PROBABILITY) return false;
        int size = 0;
        for (Block block = first; block.isCold() && !block.isLoopHeader(); block = block.successors()[0]) {
            size += block.body().size() + 1;
            if (size > MAX_SIZE) return false;
            for (Value value : block.body()) if (!value.isSpeculatable() || value.op == Op.CALL) return false;
            if (block.terminator().op != Op.JUMP) return block.terminator().op == Op.EXIT;
        }
        return false;
    }

    @Override
    protected void copyTerminator(Block old) {
        int side = wayOut(old);
        if (side < 0) {
            super.copyTerminator(old);
            return;
        }
        Block last = old.successors()[side];
        while (copyInstructions(last) && last.terminator().op == Op.JUMP) last = followJump(last);
        Value condition = map(old.terminator().args[0]);
        Value exit = last.terminator();
        b.check(side == 0 ? b.op(Op.NOT, condition) : condition, (int) exit.imm, mapAll(exit.args));
        if (b.isOpen()) b.jump(target(old.successors()[1 - side]));
    }
}
