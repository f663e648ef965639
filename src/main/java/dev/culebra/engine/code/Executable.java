package dev.culebra.engine.code;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** A program that can be run, by any number of threads at once. */
public interface Executable {
    /** Gives null if there is no memory for a stack. */
    @Nullable
    Run newRun();

    /** Whether a run may leave, for a poll or a fetch, and have to be resumed. */
    boolean mayPause();

    static boolean mayPause(Program program) {
        for (Function function : program.functions) {
            for (Block block : function.blocks()) {
                for (Value value : block.body()) if (value.op == Op.POLL || value.op == Op.FETCH) return true;
            }
        }
        return false;
    }
}
