package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tests that a loop's first iteration must pass to reach a load, in a form that can be computed before the loop. If
 * they pass, the program is sure to make that load. If one fails, the loop is left without it.
 */
public final class FirstIteration {
    /** This bounds the instructions that are searched for tests. */
    private static final int MAX_DISTANCE = 400;

    /** This bounds the instructions that are computed again before the loop. */
    private static final int MAX_COPIED = 64;

    private final Loop loop;
    private final List<Value> tests = new ArrayList<>();

    /** This holds what the tests need of the loop's own values, each after its operands. */
    private final Set<Value> copied = new LinkedHashSet<>();

    private FirstIteration(Loop loop) {
        this.loop = loop;
    }

    /**
     * Gives null if the way to the load forks, or depends on what is not known before the loop.
     *
     * @param hoisted the loop's values that will have been computed by then
     */
    public static @Nullable FirstIteration upTo(Value load, Loop loop, Set<Value> hoisted) {
        FirstIteration first = new FirstIteration(loop);
        int distance = 0;
        Block block = loop.header;
        do {
            for (Value value : block.body()) {
                if (value == load) return first;
                if (++distance > MAX_DISTANCE || value.mayRecurse()) return null;
                if (value.op == Op.CHECK && !first.add(value, hoisted)) return null;
            }
            block = first.follow(block, hoisted);
        } while (block != null && !block.isLoopHeader() && ++distance <= MAX_DISTANCE);
        return null;
    }

    /** Gives a block's one successor inside the loop, or null. */
    private @Nullable Block follow(Block block, Set<Value> hoisted) {
        Block[] next = block.successors();
        if (block.terminator().op == Op.JUMP) return next[0];
        if (block.terminator().op != Op.BRANCH || loop.contains(next[0]) == loop.contains(next[1])) return null;
        return add(block.terminator(), hoisted) ? next[loop.contains(next[0]) ? 0 : 1] : null;
    }

    private boolean add(Value test, Set<Value> hoisted) {
        tests.add(test);
        return isComputable(test.args[0], hoisted, MAX_COPIED);
    }

    private boolean isComputable(Value value, Set<Value> hoisted, int depth) {
        if (!loop.defines(value) || hoisted.contains(value) || copied.contains(value)) return true;
        if (value.op == Op.PARAM) return value.block == loop.header;
        if (depth == 0 || copied.size() > MAX_COPIED || !value.isSpeculatable() || value.op == Op.CALL) return false;
        for (Value arg : value.args) if (!isComputable(arg, hoisted, depth - 1)) return false;
        copied.add(value);
        return true;
    }

    /** Emits whether all the tests pass. The header's parameters must be bound to their initial values. */
    public Value emitReaches(Copier copier, Builder b) {
        Map<Value, Value> copies = new HashMap<>();
        for (Value value : copied) {
            Value[] args = new Value[value.args.length];
            for (int k = 0; k < args.length; k++) args[k] = copyOf(value.args[k], copies, copier);
            copies.put(value, b.emit(value.op, value.type, value.imm, value.aux, args));
        }
        Value reaches = b.bool(true);
        for (Value test : tests) {
            Value condition = copyOf(test.args[0], copies, copier);
            boolean staysIfTrue =
                    test.op == Op.CHECK || loop.contains(test.block.successors()[0]);
            reaches = b.op(Op.AND, reaches, staysIfTrue ? condition : b.op(Op.NOT, condition));
        }
        return reaches;
    }

    private static Value copyOf(Value value, Map<Value, Value> copies, Copier copier) {
        Value copy = copies.get(value);
        return copy != null ? copy : copier.map(value);
    }
}
