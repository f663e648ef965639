package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;

/**
 * Estimates how often each block of a function runs, from its loops, its cold marks and the look of its branches. Every
 * stage that weighs one block against another asks this class, so measured probabilities need only enter here.
 */
public final class BlockFrequencies {
    /** Cost estimates take a loop to go round this often. */
    public static final double ROUNDS = 32;

    /** Register allocation does better with fewer, which let it weigh the code around an inner loop too. */
    private static final double ROUNDS_FOR_ALLOCATION = 8;

    /** A cold block gets this share of the block that leads to it. */
    private static final double COLD = 1.0 / 4096;

    /** One test of {@code a && b && c} passes this often. With a half, a long filter would seem to end at once. */
    private static final double GOES_ON = 0.7;

    /** No block is rarer than this, so that one frequency can always be divided by another. */
    private static final double MIN = 1e-30;

    private final double[] frequencies;

    private BlockFrequencies(Function function, double rounds, boolean judgesTests) {
        frequencies = new double[function.blocks().size()];
        frequencies[0] = 1;
        for (Block block : function.blocks()) {
            double own = Math.max(Math.min(of(block), of(block.dominator())), MIN);
            if (block.isLoopHeader()) own *= rounds;
            frequencies[block.id()] = own;
            int ways = 0;
            for (Block next : block.successors()) if (isLikely(block, next)) ways++;
            for (Block next : block.successors()) {
                if (next.id() <= block.id()) continue;
                double share = turnsCold(block, next) ? own * COLD : own;
                if (isLikely(block, next)) share *= judgesTests ? chance(block, next, ways) : 1.0 / ways;
                for (Loop left = block.loop(); left != null && !left.contains(next); left = left.parent()) {
                    share /= rounds;
                }
                frequencies[next.id()] += share;
            }
        }
    }

    /** Gives the estimate by which one form of a loop is priced against another. */
    public static BlockFrequencies forCosts(Function function) {
        return new BlockFrequencies(function, ROUNDS, true);
    }

    /** Gives the estimate for placing spills and jumps. It takes a fork's ways as equally likely. */
    public static BlockFrequencies forAllocation(Function function) {
        return new BlockFrequencies(function, ROUNDS_FOR_ALLOCATION, false);
    }

    /** Gives how often a block runs for each call of the function. */
    public double of(Block block) {
        return frequencies[block.id()];
    }

    /** Gives how often a block of a loop runs for each iteration of that loop. */
    public double perIteration(Block block, Loop loop) {
        return of(block) / of(loop.header);
    }

    /** Every way is as likely as any other, except in a chain of tests, and that floats are seldom equal or NaN. */
    private static double chance(Block fork, Block way, int ways) {
        if (ways != 2 || fork.terminator().op != Op.BRANCH) return 1.0 / ways;
        Value test = fork.terminator().args[0];
        if ((test.op != Op.EQ && test.op != Op.NE) || !test.args[0].type.isFloat()) {
            Block other = fork.successors()[way == fork.successors()[0] ? 1 : 0];
            return testsOn(way) == testsOn(other) ? 0.5 : testsOn(way) ? GOES_ON : 1 - GOES_ON;
        }
        boolean holds = (test.op == Op.EQ) == (test.args[0] == test.args[1]);
        return holds == (way == fork.successors()[0]) ? 0.9 : 0.1;
    }

    private static boolean testsOn(Block way) {
        return way.terminator().op == Op.BRANCH;
    }

    /** Tells whether an edge stays in its loop and does not turn cold. */
    public static boolean isLikely(Block from, Block to) {
        return !turnsCold(from, to) && !leavesLoop(from, to);
    }

    private static boolean turnsCold(Block from, Block to) {
        return to.isCold() && !from.isCold();
    }

    private static boolean leavesLoop(Block from, Block to) {
        Loop loop = from.loop();
        return loop != null && !loop.contains(to);
    }
}
