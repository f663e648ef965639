package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Rough costs of single instructions, in cycles of throughput on a recent wide core. */
final class Prices {
    /** How often a loop of unknown length is taken to go round. */
    static final double ROUNDS = 32;
    /** A branch on data, with its share of mispredictions. */
    static final double BRANCH = 3.5;

    /** Each round's share of the misprediction that ends a loop with no counter. */
    private static final double UNFORESEEN_END = 3;

    /** How often one test of {@code a && b && c} passes. With a half, a long filter would seem to end at once. */
    private static final double GOES_ON = 0.7;

    static final double VECTOR_OP = 0.5;
    private static final double SCALAR_OP = 0.25;
    private static final double CALL = 30;

    private Prices() {}

    static double scalar(Value value) {
        return switch (value.op) {
            case PARAM, JUMP, LENGTH -> 0;
            // A test fuses with its jump, and most checks are removed from scalar loops too.
            case CHECK, BELOW, BRANCH -> 0.1;
            case DIV, REM -> value.type.isInteger() ? 6 : 4;
            case SQRT -> 6;
            case CALL, FETCH -> CALL;
            case LOAD -> 0.35;
            case STORE -> 0.5;
            case SUM_ADD -> 1.5;
            case SWITCH -> 2 * BRANCH;
            case MIN, MAX -> value.type.isFloat() ? 2 : 0.7;
            case CONVERT -> value.type.isFloat() || value.args[0].type.isFloat() ? 1 : SCALAR_OP;
            default -> value.type.isFloat() ? 0.5 : SCALAR_OP;
        };
    }

    /** For one vector; loads and stores apart. */
    static double vector(Value value, int lanes, Target target) {
        boolean isLong = value.type.kind == Kind.I64;
        boolean isWide = target.hasMaskRegisters();
        return switch (value.op) {
            case DIV, REM -> isLong ? 9 * lanes : value.type.isInteger() ? 1.5 * lanes : isWide ? 8 : 5;
            case SQRT -> isWide ? 10 : 8;
            case CALL -> CALL * lanes;
            case MUL -> isLong ? (isWide ? 1.5 : 3) : VECTOR_OP;
            case MUL_HIGH, MUL_HIGH_UNSIGNED -> isLong ? 8 : 3;
            case COMPRESS_BITS, EXPAND_BITS -> 2 * lanes;
            case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> 4;
            case MIN, MAX -> value.type.isFloat() ? 2 : isLong && !isWide ? 1.5 : VECTOR_OP;
            case CONVERT -> {
                Type from = value.args[0].type;
                boolean crosses = value.type.isFloat() != from.isFloat();
                boolean hasLong = isLong || from.kind == Kind.I64;
                if (crosses && hasLong && !isWide) yield value.type.kind == Kind.F32 ? 2 * lanes : 4;
                yield crosses && from.isFloat() ? 2 : 1;
            }
            case SWITCH -> value.numbers().length;
            case CHECK, BRANCH -> 1;
            default -> VECTOR_OP;
        };
    }

    static double gather(Value load, int lanes, Target target) {
        boolean fitsRegisters =
                load.memory().op == Op.TABLE && load.memory().table().length() <= 16;
        return fitsRegisters ? 2 : target.vectorBits() / 64.0 + 0.8 * lanes;
    }

    static double scatter(int lanes) {
        return 2.5 * lanes;
    }

    /** For each block of a loop, how often one iteration is expected to run it. */
    static double[] frequencies(Loop loop) {
        double[] frequency = new double[loop.blocks().size()];
        int first = loop.header.id();
        frequency[0] = 1;
        for (Block block : loop.blocks()) {
            Loop own = Objects.requireNonNull(block.loop());
            if (block.isLoopHeader() && own != loop) {
                int exits = 0;
                for (Block exit : own.exits()) if (isLikely(exit, own.parent())) exits++;
                for (Block exit : own.exits()) {
                    if (isLikely(exit, own.parent()))
                        frequency[exit.id() - first] += frequency[block.id() - first] / exits;
                }
                frequency[block.id() - first] *= ROUNDS;
            }
            int ways = 0;
            for (Block successor : block.successors()) if (isLikely(successor, own)) ways++;
            for (Block successor : block.successors()) {
                if (isLikely(successor, own) && successor.id() > block.id()) {
                    frequency[successor.id() - first] += frequency[block.id() - first] * chance(block, successor, ways);
                }
            }
        }
        return frequency;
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

    private static boolean isLikely(Block block, @Nullable Loop within) {
        return within != null && within.contains(block) && !block.isCold();
    }

    private static boolean isCounted(Loop loop) {
        Value end = loop.header.terminator();
        if (end.op != Op.BRANCH) return false;
        for (Value side : end.args[0].args) {
            if (side.op == Op.PARAM && side.block == loop.header && Induction.of(side, loop) != null) return true;
        }
        return false;
    }

    /** One iteration of a scalar loop, without the loops inside it. */
    static double ownIteration(Loop loop, double[] frequency, Usage usage) {
        double cost = isCounted(loop) ? 0 : UNFORESEEN_END;
        for (Block block : loop.blocks()) {
            if (block.loop() != loop) continue;
            double price = scalar(block.terminator());
            for (Value value : block.body()) if (usage.isLive(value)) price += scalar(value);
            Block[] ways = block.successors();
            if (ways.length == 2 && isLikely(ways[0], loop) && isLikely(ways[1], loop)) price += BRANCH;
            cost += price * frequency[block.id() - loop.header.id()];
        }
        return cost;
    }
}
