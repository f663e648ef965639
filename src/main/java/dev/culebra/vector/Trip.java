package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One trip of a vector loop, while it is being emitted. */
final class Trip {
    final Plan plan;
    final Strips strips;
    /** Whether this is the fast loop, whose window settles more tests; see {@link Bounds}. */
    final boolean isFast;
    /** The number of the iteration in the first lane, an I64. */
    final Value iteration;

    final ClosedForms first;
    
    /** The outcomes of the subtrees around the open block, outermost first: in them are the stores made so far. */
    final List<Outcome> underWay = new ArrayList<>();

    /** The guard of each load that needs one in this trip. */
    final Map<Value, PageGuard> guards = new HashMap<>();

    private final Block end;
    private final Block retry;
    private int opaqueTests;

    /**
     * Starts a trip in the open block.
     *
     * @param end where the loop ends; it takes whether the trip was abandoned
     * @param retry where a masked trip starts over; it takes how many lanes to run
     */
    Trip(Plan plan, Strips strips, boolean isFast, Value iteration, ClosedForms first, Block end, Block retry) {
        this.strips = strips;
        this.isFast = isFast;
        this.plan = plan;
        this.iteration = iteration;
        this.first = first;
        this.end = end;
        this.retry = retry;
    }

    /** Leaves this trip to the scalar loop if the condition holds in any lane. Nothing may have been stored. */
    void abandonIf(Lanes condition) {
        Builder b = strips.b;
        Value any = b.settled(strips.any(condition));
        if (any.isConstant(0)) return;
        Block out = b.coldBlock();
        Block on = b.block();
        b.branch(unsettled(any), out, on);
        b.enter(out);
        b.jump(end, b.bool(true));
        b.enter(on);
    }

    /**
     * Starts this trip over without the first lane of a mask and all that follow it, if the mask has any. The fast loop
     * leaves that to the masked loop. Nothing may have been stored.
     */
    void cutBefore(Lanes lanes) {
        Builder b = strips.b;
        Block cut = b.coldBlock();
        Block on = b.block();
        b.branch(unsettled(strips.any(lanes)), cut, on);
        b.enter(cut);
        if (isFast) b.jump(end, b.bool(false));
        else b.jump(retry, b.op(Op.TRAILING_ZEROS, b.emit(Op.MASK_BITS, Type.I32, strips.spread(lanes).first())));
        b.enter(on);
    }

    /** The condition in a form that the builder cannot fold, so that both ways from a branch on it stay open. */
    Value unsettled(Value condition) {
        Builder b = strips.b;
        Value known = b.settled(condition);
        return known.isConstant() ? b.op(known.imm != 0 ? Op.NE : Op.EQ, iteration, - ++opaqueTests) : condition;
    }
}
