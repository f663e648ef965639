package dev.culebra.x86;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;

/** Guesses how often each block runs, from loops and cold marks alone. */
final class Frequencies {
    private static final float ITERATIONS = 8;
    private static final float COLD = 1f / 4096;
    /** Keeps a deep nest finite. */
    private static final float MAX = 1e30f;

    private Frequencies() {}

    static float[] estimate(Function function) {
        float[] frequency = new float[function.blocks().size()];
        frequency[0] = 1;
        for (Block block : function.blocks()) {
            float own =
                    Math.min(frequency[block.id()], frequency[block.dominator().id()]);
            frequency[block.id()] = own = block.isLoopHeader() ? Math.min(MAX, own * ITERATIONS) : own;
            int likely = 0;
            for (Block next : block.successors()) if (!turnsCold(block, next) && !leavesLoop(block, next)) likely++;
            for (Block next : block.successors()) {
                if (next.id() <= block.id()) continue;
                float share = turnsCold(block, next) ? own * COLD : leavesLoop(block, next) ? own : own / likely;
                for (Loop loop = block.loop(); loop != null && !loop.contains(next); loop = loop.parent()) {
                    share /= ITERATIONS;
                }
                frequency[next.id()] += share;
            }
        }
        return frequency;
    }

    private static boolean turnsCold(Block from, Block to) {
        return to.isCold() && !from.isCold();
    }

    private static boolean leavesLoop(Block from, Block to) {
        Loop loop = from.loop();
        return loop != null && !loop.contains(to);
    }
}
