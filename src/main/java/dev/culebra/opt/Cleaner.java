package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Function;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;

/** Drops dead values and needless parameters, and merges blocks: a plain copy, made only if it would find any. */
final class Cleaner {
    private Cleaner() {}

    static Function run(Function function) {
        Usage usage = new Usage(function);
        for (Block block : function.blocks()) {
            for (Value value : block.body()) if (!usage.isLive(value)) return new Copier(function).run();
            if (block == function.entry()) continue;
            for (Value param : block.params()) {
                if (!usage.isLive(param) || hasOneSource(param)) return new Copier(function).run();
            }
        }
        return function;
    }

    private static boolean hasOneSource(Value param) {
        Value first = param.block.predecessors().get(0).terminator().args[(int) param.imm];
        for (Block from : param.block.predecessors()) {
            Value arg = from.terminator().args[(int) param.imm];
            if (arg != first && arg != param) return false;
        }
        return true;
    }
}
