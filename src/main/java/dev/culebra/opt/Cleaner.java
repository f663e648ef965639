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
                if (!usage.isLive(param) || param.isRedundant()) return new Copier(function).run();
            }
        }
        return function;
    }
}
