package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Decides how a loop over bytes or shorts runs in lanes of 8 and 16 bits, where Java computes with ints. The iteration
 * is flattened ({@link Flattener}), the range of each value is found ({@link ValueRanges}) and used to rewrite it
 * ({@link Narrower}), and each value gets the narrowest lanes that hold what its users need ({@link LaneWidths}). A
 * trial run of the emitter then shows whether that can be done, and what it costs.
 */
public final class NarrowPlan {
    private static final int MAX_SIZE = 400;
    private static final int MAX_BLOCKS = 64;

    /** A guess needs an ordinary fast loop as well, so it must save this share of the cost. */
    private static final double WORTH_GUESSING = 0.2;

    // These prices are in cycles, on the scale that ordinary vector loops are priced on.
    private static final double OP = 0.4;
    private static final double ACCESS = 0.75;
    private static final double LANE_OF_MASKED_STORE = 0.75;
    private static final double TINY_TRIP = 4.5;

    /** A trip holds this many iterations: one for each byte of a vector. */
    public final int iterations;

    /** A vector holds this many of the narrowest elements. */
    public final int lanes;

    /** The window of the fast loop must keep these loads in bounds. */
    public final List<Value> earlyLoads;

    final NarrowCandidate loop;
    final NarrowTrip trip;
    private final double cost;

    private NarrowPlan(NarrowCandidate loop, Flattener flat, NarrowTrip trip, Target target) throws Obstacle {
        this.loop = loop;
        this.trip = trip;
        iterations = target.vectorBits() / Byte.SIZE;
        lanes = target.vectorBits() / trip.widths.narrowest;
        earlyLoads = flat.earlyLoads;
        cost = price(trial(), target);
    }

    /** Gives null if the loop has no bytes or shorts, or does what narrow lanes cannot. */
    public static @Nullable NarrowPlan of(NarrowCandidate loop, Target target) {
        LoopBody body = loop.body();
        int narrowest = narrowestStream(loop);
        boolean isSmall = body.values.size() <= MAX_SIZE && body.blocks.size() <= MAX_BLOCKS;
        if (narrowest > Short.SIZE || !isSmall || !body.loop.children().isEmpty()) return null;
        try {
            Flattener flat = new Flattener(loop);
            NarrowPlan sure = attempt(loop, flat, narrowest, Map.of(), target);
            Map<Value, Interval> guesses = RangeGuesses.of(flat.flow, narrowest);
            NarrowPlan guessed = guesses.isEmpty() ? null : attempt(loop, flat, narrowest, guesses, target);
            return guessed != null && (sure == null || guessed.cost < (1 - WORTH_GUESSING) * sure.cost)
                    ? guessed
                    : sure;
        } catch (Obstacle _) {
            return null;
        }
    }

    private static @Nullable NarrowPlan attempt(
            NarrowCandidate loop, Flattener flat, int narrowest, Map<Value, Interval> assumed, Target target) {
        try {
            return new NarrowPlan(loop, flat, new NarrowTrip(loop, flat, narrowest, assumed), target);
        } catch (Obstacle _) {
            return null;
        }
    }

    /** Gives the bits of the narrowest element that moves, or of the shortest step if elements overlap. */
    private static int narrowestStream(NarrowCandidate loop) {
        long bytes = Integer.BYTES;
        for (Value value : loop.body().values) {
            if (!value.isAccess()
                    || !loop.needed().isNeeded(value)
                    || !loop.tests().isTractable(value.index())) continue;
            long step = Math.abs(loop.shapes().of(value.index()).stride())
                    * value.access().scale();
            if (step != 0)
                bytes = Math.min(
                        bytes, Math.min(Long.highestOneBit(step), value.access().element().bytes));
        }
        return (int) bytes * Byte.SIZE;
    }

    /** Gives the cycles for one iteration. */
    public double perIteration() {
        return cost / iterations;
    }

    /** Gives how many trips the main loop makes in a row, so that its own counting is a small part of its time. */
    int unrolling() {
        return cost <= TINY_TRIP ? 4 : cost <= 2 * TINY_TRIP ? 2 : 1;
    }

    /**
     * Tells whether it guesses the ranges of some invariants, so that another loop must stand by for when they fail.
     */
    public boolean guesses() {
        return !trip.assumed.isEmpty();
    }

    /** Emits a trip into a function of its own, in which each scalar is an input. */
    private Function trial() throws Obstacle {
        Builder b = new Builder(new Function("trial", List.of(), Type.VOID, false));
        Scalars inputs = new Scalars() {
            @Override
            public Value get(Value value) {
                return value.isConstant()
                        ? b.constant(value.type, value.imm)
                        : b.emit(Op.INPUT, value.type, value.id, null);
            }
        };
        Parts parts = new Parts(b, iterations);
        Value[] shares = new Value[trip.accumulators.size()];
        for (int k = 0; k < shares.length; k++)
            shares[k] = b.emit(Op.INPUT, trip.accumulators.get(k).start(parts, b.i32(0)).type, -1 - k, null);
        Block end = b.block();
        trip.emit(
                new NarrowValues(trip.widths, parts, inputs, 0, trip.tables), b.emit(Op.FRAME, Type.I64), shares, end);
        b.ret();
        if (b.tryEnter(end)) b.ret();
        return b.finish();
    }

    private static double price(Function trial, Target target) {
        double price = 1;
        for (Block block : trial.blocks()) {
            if (block.isCold()) continue;
            for (Value value : block.body()) {
                boolean isFree = value.op.isSource()
                        || value.op == Op.REINTERPRET
                        || value.op == Op.BROADCAST
                        || value.op == Op.BITCAST;
                if (value.op == Op.STORE && value.mask() != null && !target.hasMaskRegisters())
                    price += LANE_OF_MASKED_STORE * value.data().type.lanes;
                else if (value.isAccess()) price += ACCESS * value.index().type.lanes;
                else if (value.type.isVector() && !isFree) price += OP * instructions(value);
            }
        }
        return price;
    }

    private static int instructions(Value value) {
        boolean isBytes = value.type.kind == Kind.I8;
        return switch (value.op) {
            case MUL -> isBytes ? 6 : value.type.kind == Kind.I32 ? 2 : 1;
            case SHL, USHR -> isBytes ? 2 : 1;
            case SHR -> isBytes ? 4 : 1;
            case MUL_HIGH, MUL_HIGH_UNSIGNED -> value.type.isNarrow() ? 1 : 7;
            case BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS -> 8;
            case DIV, REM, SQRT, COMPRESS_BITS, EXPAND_BITS -> 2 * value.type.lanes;
            case CONVERT -> value.type.isFloat() ? 2 : 5;
            case NOT -> value.type.isBool() ? 0 : 1;
            default -> 1;
        };
    }
}
