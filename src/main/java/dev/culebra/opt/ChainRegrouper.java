package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shortens the chain through an integer that a loop only scales and adds to, such as {@code h = 31 * h + c}. Unrolled
 * twice, that is {@code 961 * h + (31 * c0 + c1)}: the part in brackets need not wait for the iteration before.
 */
final class ChainRegrouper {
    private static final int MAX_LINKS = 24;

    private ChainRegrouper() {}

    /**
     * Tells whether a loop uses a parameter once, and so each value computed from it, up to the back edge. Otherwise
     * the chain is needed as it is. Checks that are left out do not count.
     */
    static boolean isOnlyChained(Value param, Loop loop, boolean[] isLeftOut) {
        Value link = param;
        for (int links = 0; links < MAX_LINKS && param.type.isInteger(); links++) {
            Value user = onlyUser(link, loop, isLeftOut);
            if (user == null || user.op == Op.JUMP) {
                return user != null && user.block.successors()[0] == loop.header && user.args[(int) param.imm] == link;
            }
            link = user;
        }
        return false;
    }

    private static @Nullable Value onlyUser(Value value, Loop loop, boolean[] isLeftOut) {
        List<Value> users = new ArrayList<>();
        for (Block block : loop.blocks()) {
            for (Value user : block.body())
                for (Value arg : user.args) if (arg == value && !isLeftOut[user.id]) users.add(user);
            for (Value arg : block.terminator().args) if (arg == value) users.add(block.terminator());
        }
        return users.size() == 1 ? users.get(0) : null;
    }

    /** Emits {@code next} as a multiple of {@code param} plus the rest, if it is linear in it; else gives it back. */
    static Value regroup(Builder b, Value next, Value param) {
        List<Value> chain = new ArrayList<>();
        if (!trace(next, param, chain, new BitSet()) || chain.size() < 2) return next;
        Value link = param;
        long factor = 1;
        Value rest = b.constant(param.type, 0);
        for (Value step : chain) {
            int place = step.args[0] == link ? 0 : 1;
            if (step.op == Op.MUL) factor *= step.args[1].imm;
            if (step.op == Op.SHL) factor <<= step.args[1].imm;
            if (step.op == Op.SUB && place == 1) factor = -factor;
            rest = b.op(step.op, place == 0 ? rest : step.args[0], place == 0 ? step.args[1] : rest);
            link = step;
        }
        return b.op(Op.ADD, b.op(Op.MUL, param, factor), rest);
    }

    /** Lists the linear ops from {@code param} to {@code value}. */
    private static boolean trace(Value value, Value param, List<Value> chain, BitSet seen) {
        if (value == param) return true;
        boolean scales = (value.op == Op.MUL || value.op == Op.SHL) && value.args[1].isConstant();
        if (seen.get(value.id) || value.id < param.id || !(scales || value.op == Op.ADD || value.op == Op.SUB))
            return false;
        seen.set(value.id);
        boolean isLinked = trace(value.args[0], param, chain, seen) || trace(value.args[1], param, chain, seen);
        if (isLinked) chain.add(value);
        return isLinked;
    }
}
