package dev.culebra.opt.safepoint;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import dev.culebra.opt.safepoint.AccessLocality.Pace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What running a piece of a function can cost, in units of fuel. A unit is about a cycle, and a guess may be a few
 * times too low. What varies a hundredfold is memory, so an access is charged by the {@link Pace} of its index.
 */
final class FuelCosts {
    /** A cache miss that nothing hides costs this much. */
    private static final int MISS = 768;

    private static final int OVERLAPPED_MISS = 32;
    private static final int STREAMED_BYTES_PER_UNIT = 4;
    private static final int SLOW_ARITHMETIC = 8;
    private static final int TRIPS_IN_PURE_CALLEE = 64;

    private final Program program;
    private final Map<Function, Long> pureCosts = new HashMap<>();
    private final AccessLocality paces;
    /** This holds each block's cost, by its id. */
    private final long[] blockCosts;

    FuelCosts(Function function, Program program) {
        this.program = program;
        paces = new AccessLocality(function);
        blockCosts = new long[function.blocks().size()];
        for (Block block : function.blocks()) {
            long cost = 1;
            for (Value value : block.body()) cost += costOf(value);
            blockCosts[block.id()] = cost;
        }
    }

    /**
     * Tells whether it is a rare, slow call in a loop. Charging each iteration for it would make the loop poll too
     * often.
     */
    static boolean paysOnTheSpot(Value value) {
        return value.op == Op.CALL && value.isPure() && value.block.isCold() && value.block.loop() != null;
    }

    /** Gives the cost of a pure call. Such a function never polls, so its caller pays for it. */
    long ofPureCall(Value call) {
        Function callee = program.resolve(call.callee());
        Long known = pureCosts.get(callee);
        if (known != null) return known;
        long cost = 0;
        for (Block block : callee.blocks()) {
            long once = 1;
            for (Value value : block.body()) {
                once += value.op == Op.CALL
                        ? ofPureCall(value)
                        : value.op == Op.DIV || value.op == Op.REM ? SLOW_ARITHMETIC : 1;
            }
            cost += block.loop() == null ? once : once * TRIPS_IN_PURE_CALLEE;
        }
        pureCosts.put(callee, cost);
        return cost;
    }

    /** Makes every path through a block dearer. */
    void add(Block block, long cost) {
        blockCosts[block.id()] += cost;
    }

    /** Gives the dearest path through adjacent blocks that takes no back edge. */
    long longestPath(List<Block> blocks) {
        int first = blocks.get(0).id();
        long[] upTo = new long[blocks.size()];
        long longest = 0;
        for (Block block : blocks) {
            long before = 0;
            for (Block from : block.predecessors()) {
                if (from.id() >= first && from.id() < block.id()) before = Math.max(before, upTo[from.id() - first]);
            }
            // Cold code is seldom all of the time, and charging it in full would make the hot path poll too often.
            boolean isDetour = block.isCold() && !blocks.get(0).isCold();
            upTo[block.id() - first] = before + blockCosts[block.id()] / (isDetour ? 4 : 1);
            longest = Math.max(longest, upTo[block.id() - first]);
        }
        return longest;
    }

    private long costOf(Value value) {
        return switch (value.op) {
            case DIV, REM -> SLOW_ARITHMETIC * (value.type.isInteger() ? value.type.lanes : 1L);
            case SQRT -> SLOW_ARITHMETIC;
            case CALL -> value.isPure() && !paysOnTheSpot(value) ? ofPureCall(value) : 1;
            case LOAD, STORE -> costOfAccess(value);
            default -> 1;
        };
    }

    private long costOfAccess(Value access) {
        Value index = access.index();
        Region region = access.access().region();
        boolean isSmall = region == Region.PRIVATE || (region == Region.CONSTANT && !access.usesSlot());
        int streaming = 1 + Aliases.bytesOf(access) / STREAMED_BYTES_PER_UNIT;
        Pace pace = paces.in(access.block, index);
        boolean isCached = pace == Pace.FIXED || pace == Pace.NEARBY;
        if (isCached || isSmall) return streaming;
        long overlapped = (long) OVERLAPPED_MISS * index.type.lanes;
        return streaming + (pace == Pace.CHAINED && access.op == Op.LOAD ? Math.max(MISS, overlapped) : overlapped);
    }
}
