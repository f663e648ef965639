package dev.culebra.translate.state;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.HashSet;
import java.util.Set;

/** Rough questions about the loops of a finished walk. The answers choose how data is staged, and affect only speed. */
public final class LoopValues {
    private LoopValues() {}

    /** Tells whether a value is computed from one of a loop's parameters, or from those of a block inside it. */
    public static boolean varies(Value value, Loop loop) {
        return varies(value, loop, new HashSet<>());
    }

    private static boolean varies(Value value, Loop loop, Set<Value> seen) {
        if (value.isConstant() || !loop.defines(value) || !seen.add(value)) return false;
        if (value.op == Op.PARAM) return true;
        for (Value operand : value.args) if (varies(operand, loop, seen)) return true;
        return false;
    }

    /** Tells whether a loop stores to a different place in each iteration. */
    public static boolean storesAlong(Loop loop) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) if (value.op == Op.STORE && varies(value.args[1], loop)) return true;
        }
        return false;
    }
}
