package dev.culebra.translate.heap;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.HashSet;
import java.util.Set;

/**
 * What a finished walk does with a row that it has fetched. A fetch keeps the loop around it from being reordered or run
 * in lanes, so a copy pays where the loop along the row cannot make the most of it alone.
 */
enum RowUse {
    /** One pass over it, which can run in lanes, or less. */
    STREAMED,
    /** One pass that adds up floating-point numbers in order, and gains from several rows side by side. */
    SUMMED,
    /** Many passes. */
    REUSED;

    static RowUse of(Value fetch) {
        Loop rows = fetch.block.loop();
        while (rows != null && !varies(fetch.args[2], rows, new HashSet<>())) rows = rows.parent();
        if (rows == null) return STREAMED;
        boolean isSummed = false;
        boolean isStreamed = false;
        for (Block block : rows.blocks()) {
            Loop along = block.loop();
            for (Value access : block.body()) {
                if ((access.op != Op.LOAD && access.op != Op.STORE) || access.memory() != fetch) continue;
                if (along == null || along == rows || !varies(access.args[1], along, new HashSet<>())) continue;
                if (along.depth() > rows.depth() + 1) return REUSED;
                if (access.op == Op.LOAD && access.type.isFloat() && !storesAlong(along)) isSummed = true;
                else isStreamed = true;
            }
        }
        return isSummed && !isStreamed ? SUMMED : STREAMED;
    }

    private static boolean storesAlong(Loop loop) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (value.op == Op.STORE && varies(value.args[1], loop, new HashSet<>())) return true;
            }
        }
        return false;
    }

    /** Tells whether a value is computed from one of a loop's parameters, or from those of a block inside it. */
    private static boolean varies(Value value, Loop loop, Set<Value> seen) {
        if (value.isConstant() || !loop.defines(value) || !seen.add(value)) return false;
        if (value.op == Op.PARAM) return true;
        for (Value operand : value.args) if (varies(operand, loop, seen)) return true;
        return false;
    }
}
