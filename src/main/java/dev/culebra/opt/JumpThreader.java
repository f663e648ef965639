package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends a jump straight on where its target would only test a constant that the jump passes. An inlined method that
 * returns {@code p && q} leaves such a block: {@code join(r): branch r != 0}. The target is copied into each such
 * predecessor, where its test folds.
 */
final class JumpThreader extends Duplicator {
    private static final int MAX_SIZE = 8;
    private static final int MAX_RELAYS = 4;
    private static final int MAX_ROUNDS = 3;

    private JumpThreader(Function source, List<List<Block>> tests) {
        super(source, tests);
    }

    static Function run(Function function) {
        Function current = function;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<List<Block>> tests = new ArrayList<>();
            for (Block block : current.blocks()) {
                Value key = keyOf(block);
                if (key != null && isOftenKnown(key, MAX_RELAYS)) tests.add(List.of(block));
            }
            if (tests.isEmpty()) break;
            current = new JumpThreader(current, tests).run();
        }
        return current;
    }

    /** Gives the one parameter on which the branch of a small merging block depends. */
    private static @Nullable Value keyOf(Block block) {
        boolean isTest = block.successors().length > 1 && block.predecessors().size() > 1 && !block.isLoopHeader();
        if (!isTest || block.body().size() > MAX_SIZE) return null;
        Value value = block.terminator().args[0];
        while (value.block == block && value.op.isLanewise()) {
            Value variable = null;
            for (Value arg : value.args) {
                if (arg.isConstant()) continue;
                if (variable != null) return null;
                variable = arg;
            }
            if (variable == null) return null;
            value = variable;
        }
        return value.op == Op.PARAM && value.block == block ? value : null;
    }

    private static boolean isOftenKnown(Value param, int relays) {
        for (Block from : param.block.predecessors()) {
            Value arg = param.argumentFrom(from);
            if (isKnown(arg) || (relays > 0 && arg.block == from && isRelay(from) && isOftenKnown(arg, relays - 1))) {
                return true;
            }
        }
        return false;
    }

    private static boolean isKnown(Value value) {
        return value.isConstant()
                || (value.op == Op.SELECT && value.args[1].isConstant() && value.args[2].isConstant());
    }

    /** Tells whether a block merges paths only to pass their values to another merge. It dominates nothing. */
    private static boolean isRelay(Block block) {
        return block.body().isEmpty()
                && block.predecessors().size() > 1
                && !block.isLoopHeader()
                && block.terminator().op == Op.JUMP
                && block.successors()[0].predecessors().size() > 1
                && !block.successors()[0].isLoopHeader();
    }

    @Override
    protected void copyTerminator(Block old) {
        Block test = old.terminator().op == Op.JUMP ? decidedTest(old) : null;
        if (test == null) {
            super.copyTerminator(old);
            return;
        }
        for (Block block = old; block != test; ) block = followJump(block);
        if (copyInstructions(test)) super.copyTerminator(test);
    }

    /** Gives the test that a jump reaches, through relays, with a known key. */
    private @Nullable Block decidedTest(Block from) {
        List<Block> path = new ArrayList<>(List.of(from));
        Block to = from.successors()[0];
        for (; isRelay(to) && path.size() <= MAX_RELAYS; to = to.successors()[0]) path.add(to);
        Value key = isDuplicated(to) && passedTo(to).length == 0 ? keyOf(to) : null;
        if (key == null) return null;
        Block owner = to;
        for (Block block : path.reversed()) {
            if (key.op == Op.PARAM && key.block == owner) key = key.argumentFrom(block);
            owner = block;
        }
        return isKnown(key) ? to : null;
    }
}
