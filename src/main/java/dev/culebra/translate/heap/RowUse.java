package dev.culebra.translate.heap;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.LoopValues;
import java.util.ArrayList;
import java.util.List;

/**
 * What a finished walk does with a row that it has fetched. A fetch keeps the loop around it from being reordered or run
 * in lanes, so a copy pays where the loop along the row cannot make the most of it alone.
 */
enum RowUse {
    /** One pass over it, which can run in lanes, or less. */
    STREAMED,
    /** One pass that works on floating-point numbers in order, and gains from several rows side by side. */
    SUMMED,
    /** Many passes, or much work beside which a copy is cheap. */
    REUSED;

    static RowUse of(Value fetch) {
        Loop rows = fetch.block.loop();
        while (rows != null && !LoopValues.varies(fetch.args[2], rows)) rows = rows.parent();
        if (rows == null) return STREAMED;
        for (Loop inner : rows.children()) if (!inner.children().isEmpty()) return REUSED;
        boolean isSummed = false;
        boolean isStreamed = false;
        for (Block block : rows.blocks()) {
            Loop along = block.loop();
            for (Value access : block.body()) {
                if ((access.op != Op.LOAD && access.op != Op.STORE) || access.memory() != fetch) continue;
                if (along == null || along == rows || !LoopValues.varies(access.args[1], along)) continue;
                if (recurs(along)) return SUMMED;
                if (access.op == Op.LOAD && access.type.isFloat() && !LoopValues.storesAlong(along)) isSummed = true;
                else isStreamed = true;
            }
        }
        return isSummed && !isStreamed ? SUMMED : STREAMED;
    }

    /** Tells whether a loop stores a floating-point number next to one that it loads, as {@code t[j] = f(t[j - 1])} does. */
    private static boolean recurs(Loop loop) {
        List<Value> loads = new ArrayList<>();
        for (Block block : loop.blocks()) {
            for (Value access : block.body()) {
                if (access.op == Op.LOAD && access.type.isFloat()) loads.add(access);
                if (access.op != Op.STORE) continue;
                for (Value load : loads) {
                    boolean isNeighbour = load.index().op == Op.ADD && load.index().args[0] == access.index();
                    if (isNeighbour && isSameRow(load.memory(), access.memory())) return true;
                }
            }
        }
        return false;
    }

    private static boolean isSameRow(Value one, Value other) {
        boolean areFetched = one.op == Op.FETCH && other.op == Op.FETCH;
        return one == other || (areFetched && one.args[1] == other.args[1] && one.args[2] == other.args[2]);
    }
}
