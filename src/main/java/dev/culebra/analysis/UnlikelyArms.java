package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import java.util.List;

/** Finds the blocks that only a way with a low measured probability leads to, and that can be kept off the usual path. */
public final class UnlikelyArms {
    private UnlikelyArms() {}

    /**
     * Marks, by id, the blocks behind ways whose probability is below a limit, which is given for a fork with two ways. A way out of a loop does not count, since
     * every loop ends; nor does one that leads to a loop, which may run for long.
     */
    public static boolean[] below(double limit, Function function) {
        List<Block> blocks = function.blocks();
        boolean[] leadsToLoop = new boolean[blocks.size()];
        for (Block block : blocks.reversed()) {
            leadsToLoop[block.id()] |= block.isLoopHeader();
            leadsToLoop[block.dominator().id()] |= leadsToLoop[block.id()];
        }
        boolean[] isUnlikely = new boolean[blocks.size()];
        for (Block block : blocks.subList(1, blocks.size())) {
            boolean follows = true;
            for (Block from : block.predecessors()) follows &= isUnlikely[from.id()];
            Block fork = block.dominator();
            // Every way of a wide switch is improbable, so a way is judged against its equal share.
            boolean starts = block.probability() * fork.successors().length / 2 < limit && block.loop() == fork.loop();
            isUnlikely[block.id()] = follows || (starts && !leadsToLoop[block.id()]);
        }
        return isUnlikely;
    }
}
