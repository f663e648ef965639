package dev.culebra.vector.plan;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;

/** Rough costs of single instructions, in cycles of throughput on a recent wide core. */
public final class OpCosts {
    /** A branch on data costs this much, with its share of mispredictions. */
    static final double BRANCH = 3.5;

    /** A mispredicted branch loses this many cycles. */
    static final double MISPREDICTION = 15;

    /** Each round's share of the misprediction that ends a loop with no counter. */
    private static final double UNFORESEEN_END = 3;

    /** A floating-point addition that needs the one before takes this many cycles. */
    static final double ADDITION_LATENCY = 3;

    static final double VECTOR_OP = 0.5;
    private static final double SCALAR_OP = 0.25;
    private static final double CALL = 30;

    private OpCosts() {}

    public static double scalar(Value value) {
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

    /** Gives the cost of an instruction on one vector. Loads and stores are priced elsewhere. */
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

    /**
     * Gives the cycles for a scalar iteration with some price that must also wait for the one before. A core works on both
     * at once, and on several instructions, but hides only most of the shorter time.
     */
    static double overlapped(double price, double waited) {
        double work = 0.7 * price;
        return Math.max(work, waited) + 0.25 * Math.min(work, waited);
    }

    static double gather(Value load, int lanes, Target target) {
        boolean fitsRegisters =
                load.memory().op == Op.TABLE && load.memory().table().length() <= 16;
        return fitsRegisters ? 2 : target.vectorBits() / 64.0 + 0.8 * lanes;
    }

    static double scatter(int lanes) {
        return 3 * lanes;
    }

    /** Gives the cost of loading one field of records with so many. */
    static double stridedLoad(int size, int lanes) {
        return size <= AccessForms.MAX_SHUFFLED_STRIDE ? 1.5 * size : 4 + 0.8 * lanes;
    }

    /** Gives the cost of shuffling some distinct vectors into records with so many fields. */
    static double interleaving(int size, int distinct) {
        return size * (distinct == 1 ? 1 : Math.max(2, size / 2.0));
    }

    /** Gives the cost of the branch to a way. It is mispredicted no more often than it takes its rarer way. */
    private static double branch(Block way) {
        if (!way.isMeasured()) return BRANCH;
        return Math.min(BRANCH, SCALAR_OP + MISPREDICTION * Math.min(way.probability(), 1 - way.probability()));
    }

    /** Tells whether a condition comes from counters and invariants alone, so that a core predicts it. */
    private static boolean followsCounter(Value value, Loop loop, int depth) {
        if (!loop.defines(value)) return true;
        if (value.op == Op.PARAM) return value.block == loop.header && InductionVariable.of(value) != null;
        boolean follows = depth > 0 && value.op.isLanewise();
        for (Value arg : value.args) follows = follows && followsCounter(arg, loop, depth - 1);
        return follows;
    }

    private static boolean isCounted(Loop loop) {
        Value end = loop.header.terminator();
        if (end.op != Op.BRANCH) return false;
        for (Value side : end.args[0].args) {
            if (side.op == Op.PARAM && side.block == loop.header && InductionVariable.of(side) != null) return true;
        }
        return false;
    }

    /** Gives the cost of one iteration of a scalar loop, without the loops inside it. */
    static double ownIteration(Loop loop, BlockFrequencies frequencies, Usage usage) {
        double cost = isCounted(loop) ? 0 : UNFORESEEN_END;
        for (Block block : loop.blocks()) {
            if (block.loop() != loop) continue;
            double price = scalar(block.terminator());
            for (Value value : block.body()) if (usage.isLive(value)) price += scalar(value);
            Block[] ways = block.successors();
            boolean forks = ways.length == 2
                    && BlockFrequencies.isLikely(block, ways[0])
                    && BlockFrequencies.isLikely(block, ways[1]);
            if (forks) price += followsCounter(block.terminator().args[0], loop, 3) ? SCALAR_OP : branch(ways[0]);
            if (!block.isCold()) cost += price * frequencies.perIteration(block, loop);
        }
        return cost;
    }
}
