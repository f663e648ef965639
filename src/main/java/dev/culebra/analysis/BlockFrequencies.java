package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Estimates how often each block of a function runs. It goes by the measured probability of a way where there is one, and
 * else guesses from loops, cold marks and the look of branches. Every stage that weighs blocks asks this class.
 */
public final class BlockFrequencies {
    /** An estimate serves one of these. Each takes a loop that was not measured to go round some number of times. */
    private enum Purpose {
        COSTS(32, 1024),
        /** Few rounds let the allocator weigh the code around an inner loop too. */
        ALLOCATION(8, 8),
        DISPLAY(32, 1024);

        final double guessedRounds;
        final double maxRounds;

        Purpose(double guessedRounds, double maxRounds) {
            this.guessedRounds = guessedRounds;
            this.maxRounds = maxRounds;
        }
    }

    /** A cold block gets this share of the block that leads to it. */
    private static final double COLD = 1.0 / 4096;

    /** A way that was never seen to be taken still gets this share. */
    private static final double UNSEEN = 1e-6;

    /** One test of {@code a && b && c} passes this often. With a half, a long filter would seem to end at once. */
    private static final double GOES_ON = 0.7;

    /** No block is rarer than this, so that one frequency can always be divided by another. */
    private static final double MIN = 1e-30;

    private final Purpose purpose;
    private final double[] frequencies;
    /** This holds, by the id of a header, the measured chance that a round is the loop's last; 0 if it is unknown. */
    private final double[] endings;

    private BlockFrequencies(Function function, Purpose purpose) {
        this.purpose = purpose;
        frequencies = new double[function.blocks().size()];
        endings = new double[frequencies.length];
        for (Loop loop : function.loops().reversed()) if (hasMeasuredExits(loop)) measure(loop);
        spread(function.blocks());
    }

    /** Gives the estimate by which one form of a loop is priced against another. */
    public static BlockFrequencies forCosts(Function function) {
        return new BlockFrequencies(function, Purpose.COSTS);
    }

    /** Gives the estimate for placing spills and jumps. It takes ways that were not measured as equally likely. */
    public static BlockFrequencies forAllocation(Function function) {
        return new BlockFrequencies(function, Purpose.ALLOCATION);
    }

    /** Gives the estimate that people see. It takes the loops that only finish another's work to do little. */
    public static BlockFrequencies forDisplay(Function function) {
        return new BlockFrequencies(function, Purpose.DISPLAY);
    }

    /** Gives how often a block runs for each call of the function. */
    public double of(Block block) {
        return frequencies[block.id()];
    }

    /** Gives how often a block of a loop, or one that it leaves to, runs for each iteration of that loop. */
    public double perIteration(Block block, Loop loop) {
        return of(block) / of(loop.header);
    }

    /** Gives how often a loop goes round each time that it is entered. */
    public double rounds(Loop loop) {
        Block.Role role = loop.header.role();
        if (purpose == Purpose.DISPLAY && (role == Block.Role.REPLAY || role == Block.Role.BRIEF)) return 1;
        double ending = endings[loop.header.id()];
        return ending > 0 ? Math.clamp(1 / ending, 1, purpose.maxRounds) : purpose.guessedRounds;
    }

    /** What was measured of a loop does not hold for the copy that finishes another's work. */
    private static boolean hasMeasuredExits(Loop loop) {
        boolean hasAny = false;
        for (Block exit : loop.exits()) {
            if (!exit.isMeasured() && !exit.isCold()) return false;
            hasAny |= exit.isMeasured();
        }
        return hasAny && loop.header.role() != Block.Role.REPLAY;
    }

    /** Finds the chance that a round leaves a loop, once that is known of the loops inside. */
    private void measure(Loop loop) {
        spread(loop.blocks());
        for (Block exit : loop.exits()) {
            if (exit.isMeasured()) endings[loop.header.id()] += flow(exit.dominator(), exit, 1, loop);
        }
    }

    /** Finds how often the blocks of a function or a loop run for each run of the first. */
    private void spread(List<Block> blocks) {
        Block first = blocks.get(0);
        int end = first.id() + blocks.size();
        Arrays.fill(frequencies, first.id(), end, 0);
        frequencies[first.id()] = 1;
        for (Block block : blocks) {
            if (block != first) {
                double own = Math.max(Math.min(of(block), of(block.dominator())), MIN);
                frequencies[block.id()] =
                        block.isLoopHeader() ? own * rounds(Objects.requireNonNull(block.loop())) : own;
            }
            int ways = 0;
            for (Block next : block.successors()) if (isLikely(block, next)) ways++;
            for (Block next : block.successors()) {
                if (next.id() > block.id() && next.id() < end) frequencies[next.id()] += flow(block, next, ways, null);
            }
        }
    }

    /**
     * Gives how often an edge is taken, where its block has so many likely ways. A loop's exits together are taken as
     * often as it is entered; that is left out of account from the loop {@code within} outwards.
     */
    private double flow(Block from, Block to, int ways, @Nullable Loop within) {
        double share = of(from);
        boolean isMeasured = to.isMeasured();
        for (Loop left = from.loop(); left != within && left != null && !left.contains(to); left = left.parent()) {
            double ending = endings[left.header.id()];
            isMeasured &= ending > 0;
            share /= rounds(left) * (isMeasured ? ending : 1);
        }
        if (isMeasured) return share * Math.max(to.probability(), UNSEEN);
        if (turnsCold(from, to)) return share * COLD;
        if (leavesLoop(from, to)) return share;
        return share * (purpose == Purpose.ALLOCATION ? 1.0 / ways : guess(from, to, ways));
    }

    /** Every way is as likely as any other, except in a chain of tests, and that floats are seldom equal or NaN. */
    private static double guess(Block fork, Block way, int ways) {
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
