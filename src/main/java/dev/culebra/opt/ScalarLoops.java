package dev.culebra.opt;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;

/** Which of the loops that stayed scalar are worth tuning. */
final class ScalarLoops {
    private static final int MAX_REPLAY_ACCESSES = 8;

    private ScalarLoops() {}

    /** Tells whether it is an innermost scalar loop that may be hot. */
    static boolean isTunable(Loop loop) {
        Block.Role role = loop.header.role();
        if (!loop.children().isEmpty() || loop.header.isCold()) return false;
        return role == Block.Role.PLAIN
                || role == Block.Role.RANGE
                || (role == Block.Role.REPLAY && readsWhatItWrites(loop));
    }

    /**
     * Tells whether a loop loads and stores one array at an unknown distance. If that is short, the vector loop before
     * it leaves it all the work.
     */
    private static boolean readsWhatItWrites(Loop loop) {
        List<Value> accesses = new ArrayList<>();
        for (Block block : loop.blocks()) for (Value value : block.body()) if (value.usesSlot()) accesses.add(value);
        if (accesses.size() > MAX_REPLAY_ACCESSES) return false;
        for (Value store : accesses) {
            for (Value load : accesses) {
                boolean isPair = store.op == Op.STORE && load.op == Op.LOAD && store.memory() == load.memory();
                if (isPair && Aliases.baseOf(store.index()) != Aliases.baseOf(load.index())) return true;
            }
        }
        return false;
    }
}
