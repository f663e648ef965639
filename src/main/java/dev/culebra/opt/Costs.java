package dev.culebra.opt;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What running a piece of a function can cost, in units of fuel. A unit is about a cycle, and a guess may be a few
 * times too low. What varies a hundredfold is memory, so an access is charged by how its index moves in its loop.
 */
final class Costs {
    /** How a value changes from one iteration of its loop to the next, from kindest to the caches to worst. */
    private static final byte FIXED = 0;
    /** By small steps, or within a small table. */
    private static final byte NEARBY = 1;
    /** Anywhere, but the processor can fetch ahead. */
    private static final byte SCATTERED = 2;
    /** Anywhere, and perhaps known only when the last access is done. */
    private static final byte CHAINED = 3;

    /** A cache miss that nothing hides. */
    private static final int MISS = 768;

    private static final int OVERLAPPED_MISS = 32;
    private static final int SLOW_ARITHMETIC = 8;
    private static final int TRIPS_IN_PURE_CALLEE = 64;
    private static final int NEARBY_STEP = 128;
    private static final int MAX_CREEP_DEPTH = 6;
    private static final int MAX_CREEP_PATHS = 3;
    private static final int SMALL_TABLE = 4096;

    private final Program program;
    private final Map<Function, Long> pureCosts = new HashMap<>();
    private final byte[] pace;
    /** By block id. */
    private final long[] blockCosts;

    Costs(Function function, Program program) {
        this.program = program;
        pace = new byte[function.valueCount()];
        blockCosts = new long[function.blocks().size()];
        for (Block block : function.blocks()) {
            for (Value param : block.params()) pace[param.id] = paceOfParameter(param);
            long cost = 1;
            for (Value value : block.body()) {
                pace[value.id] = paceOf(value);
                cost += costOf(value);
            }
            blockCosts[block.id()] = cost;
        }
    }

    /** How many instructions there are, as a measure of code size. */
    static int size(List<Block> blocks) {
        int size = 0;
        for (Block block : blocks) size += block.body().size() + 1;
        return size;
    }

    /** Whether it is a rare, slow call in a loop. Charging each iteration for it would make the loop poll too often. */
    static boolean paysOnTheSpot(Value value) {
        return value.op == Op.CALL && value.isPure() && value.block.isCold() && value.block.loop() != null;
    }

    /** A pure function never polls, so its caller pays for it. */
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

    /** The dearest path through adjacent blocks that takes no back edge. */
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

    private byte paceOfParameter(Value param) {
        boolean isHeader = param.block.isLoopHeader();
        byte worst = NEARBY;
        for (Block from : param.block.predecessors()) {
            Value arg = from.terminator().args[(int) param.imm];
            if (!isHeader) worst = (byte) Math.max(worst, paceIn(param.block, arg));
            else if (from.id() >= param.block.id() && !creeps(arg, param, MAX_CREEP_DEPTH)) worst = CHAINED;
        }
        return isHeader && worst == CHAINED && CountedLoop.stepOf(param) != null ? SCATTERED : worst;
    }

    /** Whether a loop's next value of a parameter is close to the last, or to a counter: {@code if (...) k++}. */
    private static boolean creeps(Value next, Value param, int depth) {
        if (next == param || next.isConstant()) return next == param || Math.abs(next.imm) <= NEARBY_STEP;
        if (depth == 0 || next.block.loop() != param.block.loop()) return false;
        if (next.op == Op.SELECT)
            return creeps(next.args[1], param, depth - 1) && creeps(next.args[2], param, depth - 1);
        if (next.op == Op.ADD)
            return next.args[0] != next.args[1]
                    && creeps(next.args[0], param, depth - 1)
                    && creeps(next.args[1], param, depth - 1);
        if (next.op != Op.PARAM || next.block.predecessors().size() > MAX_CREEP_PATHS) return false;
        if (next.block == param.block) {
            Value step = CountedLoop.stepOf(next);
            return step != null && step.isConstant() && creeps(step, param, 0);
        }
        for (Block from : next.block.predecessors()) {
            if (!creeps(from.terminator().args[(int) next.imm], param, depth - 1)) return false;
        }
        return true;
    }

    private byte paceOf(Value value) {
        byte worst = FIXED;
        for (Value arg : value.args) worst = (byte) Math.max(worst, paceIn(value.block, arg));
        if (worst == FIXED && value.op != Op.LOAD) return FIXED;
        long constant = value.args.length == 2 && value.args[1].isConstant() ? value.args[1].imm : -1;
        byte scattered = (byte) Math.max(worst, SCATTERED);
        return switch (value.op) {
            case ADD, SUB, NEG, NOT, MIN, MAX, SHR, USHR, CONVERT, ZERO_EXTEND, BROADCAST -> worst;
            case SELECT ->
                (byte) Math.max(
                        paceIn(value.block, value.args[1]), Math.max(paceIn(value.block, value.args[2]), NEARBY));
            case MUL -> constant >= 0 && constant <= 8 ? worst : scattered;
            case SHL -> constant >= 0 && constant <= 3 ? worst : scattered;
            case AND -> constant >= 0 && constant < SMALL_TABLE ? NEARBY : scattered;
            case LOAD -> value.access().element().bytes == 1 ? NEARBY : worst == FIXED ? CHAINED : scattered;
            default -> scattered;
        };
    }

    /** Outside any loop, an access may be a step of a recursive walk. */
    private byte paceIn(Block place, Value value) {
        Loop loop = place.loop();
        if (loop == null) return value.isConstant() ? FIXED : CHAINED;
        return loop.defines(value) ? pace[value.id] : FIXED;
    }

    private long costOf(Value value) {
        return switch (value.op) {
            case DIV, REM -> SLOW_ARITHMETIC * (value.type.isInteger() ? value.type.lanes : 1L);
            case SQRT -> SLOW_ARITHMETIC;
            case CALL -> value.isPure() && !paysOnTheSpot(value) ? ofPureCall(value) : 1;
            case LOAD -> costOfAccess(value, value.type.lanes);
            case STORE -> costOfAccess(value, value.args[2].type.lanes);
            default -> 1;
        };
    }

    private long costOfAccess(Value access, int lanes) {
        Value index = access.args[1];
        Region region = access.access().region();
        int streaming = 1 + lanes * access.access().element().bytes / 4;
        byte motion = region == Region.PRIVATE || region == Region.CONSTANT ? NEARBY : paceIn(access.block, index);
        if (motion <= NEARBY) return streaming;
        long overlapped = (long) OVERLAPPED_MISS * index.type.lanes;
        return streaming + (motion == CHAINED && access.op == Op.LOAD ? Math.max(MISS, overlapped) : overlapped);
    }
}
