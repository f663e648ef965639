package dev.culebra.opt.safepoint;

import dev.culebra.analysis.CountedLoop;
import dev.culebra.ir.Block;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Program;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides how each of a function's loops pays for its work. {@link PollInserter} carries the plan out. */
final class PollPlan {
    enum Payment {
        /** The loop is short, and whatever is around it pays. */
        NONE,
        /** The loop pays after the recursive call that each iteration makes. */
        BY_CALL,
        /** The loop pays in advance, for a chunk of iterations that then run with no test. */
        BY_CHUNK,
        BY_ITERATION
    }

    /**
     * @param cost of one iteration
     * @param isCalm whether arrays stay where they are during an iteration
     */
    record Terms(Payment payment, long cost, boolean isCalm) {}

    /** An access that is fixed or steps nearby may still miss in a loop's first iteration. */
    private static final int FIRST_TOUCH = 128;

    private static final int BRIEF_TRIPS = 32;
    private static final int MAX_UNPAID = Frame.FUEL / 32;
    /** In a loop with more instructions than this, one more is under a percent. */
    private static final int MAX_CHUNKED_SIZE = 128;

    private final Function function;
    final FuelCosts costs;
    /** This holds each loop's terms, by the id of its header. */
    private final @Nullable Terms[] terms;

    /** This holds the loops that pay by chunk. */
    final List<List<Block>> chunked = new ArrayList<>();

    PollPlan(Function function, Program program) {
        this.function = function;
        costs = new FuelCosts(function, program);
        terms = new Terms[function.blocks().size()];
        for (Loop loop : function.loops().reversed()) terms[loop.header.id()] = decide(loop);
    }

    /** Gives what one activation costs, but for the loops and calls that pay for themselves. */
    long activationCost() {
        return costs.longestPath(function.blocks());
    }

    Terms of(Loop loop) {
        return Objects.requireNonNull(terms[loop.header.id()]);
    }

    private Terms decide(Loop loop) {
        long cost = costs.longestPath(loop.blocks());
        boolean isCalm = isCalm(loop);
        CountedLoop counted = CountedLoop.of(loop);
        long trips = counted == null ? -1 : counted.constantTrips();
        boolean isBrief = loop.header.role() == Block.Role.BRIEF;
        if (isBrief && trips < 0) trips = BRIEF_TRIPS;
        if (!isBrief && loop.header.role() != Block.Role.VECTOR && touchesSlots(loop))
            costs.add(loop.preheader(), FIRST_TOUCH);
        if (!isBrief && hasSlowCase(loop)) return new Terms(Payment.BY_ITERATION, cost, isCalm);
        if (trips >= 0 && cost <= MAX_UNPAID && trips * cost <= MAX_UNPAID) {
            costs.add(loop.preheader(), trips * cost / (isBrief ? 4 : 1));
            return new Terms(Payment.NONE, cost, isCalm);
        }
        if (alwaysRecurses(loop)) return new Terms(Payment.BY_CALL, cost, false);
        if (counted == null || !canChunk(counted) || !(isCalm || oftenSkipsInnerLoops(loop)))
            return new Terms(Payment.BY_ITERATION, cost, isCalm);
        chunked.add(loop.blocks());
        return new Terms(Payment.BY_CHUNK, cost, isCalm);
    }

    /**
     * Tells whether most iterations may skip the inner loops, as a sieve's do. No inner loop may have chunks of its
     * own.
     */
    private boolean oftenSkipsInnerLoops(Loop loop) {
        for (Loop child : loop.children()) {
            boolean isSimple = child.children().isEmpty() && of(child).payment != Payment.BY_CHUNK;
            if (!isSimple || loop.alwaysRuns(child.header)) return false;
        }
        return !loop.children().isEmpty();
    }

    private boolean isCalm(Loop loop) {
        for (Loop child : loop.children()) if (of(child).payment != Payment.NONE || !of(child).isCalm) return false;
        for (Block block : loop.blocks()) for (Value value : block.body()) if (value.letsArraysMove()) return false;
        return true;
    }

    /** Tells whether a loop has a rare, slow call, so that no iteration's cost is known in advance. */
    private static boolean hasSlowCase(Loop loop) {
        for (Block block : loop.blocks())
            for (Value value : block.body()) if (FuelCosts.paysOnTheSpot(value)) return true;
        return false;
    }

    private static boolean alwaysRecurses(Loop loop) {
        for (Block block : loop.blocks()) {
            for (Value value : block.body())
                if (value.mayRecurse() && block.loop() == loop && loop.alwaysRuns(block)) return true;
        }
        return false;
    }

    private static boolean touchesSlots(Loop loop) {
        for (Block block : loop.blocks()) for (Value value : block.body()) if (value.usesSlot()) return true;
        return false;
    }

    /**
     * Tells whether a loop should pay by chunk. One that often leaves early would pay for much that it never does. A
     * vector loop has scalar units to spare, and few trips over which to spread a chunk's set-up.
     */
    private static boolean canChunk(CountedLoop counted) {
        Loop loop = counted.loop();
        Block.Role role = loop.header.role();
        for (Block exit : loop.exits()) if (exit != counted.exit() && !exit.isCold()) return false;
        for (Value value : loop.header.body()) if (value.hasEffect()) return false;
        return Long.bitCount(Math.abs(counted.step())) == 1
                && (role == Block.Role.PLAIN || role == Block.Role.RANGE)
                && !loop.header.isCold()
                && loop.size() <= MAX_CHUNKED_SIZE;
    }
}
