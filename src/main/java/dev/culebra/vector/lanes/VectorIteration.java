package dev.culebra.vector.lanes;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * One iteration of a vector loop, called a <em>trip</em>, while it is being emitted. Its stores come last, so until then
 * it can be given up with no trace.
 */
public final class VectorIteration {
    /**
     * The blocks to which a trip may leave early.
     *
     * @param end where the loop ends; it takes whether the trip was abandoned to the scalar loop
     * @param retry where a masked trip starts over; it takes how many lanes to run
     */
    public record WaysOut(Block end, Block retry) {}

    public final StripBuilder strips;

    /** This is true in the fast loop, whose window settles more tests; see {@link HoistedTests}. */
    public final boolean isFast;

    /** This is the number of the iteration in the first lane, as an I64. */
    public final Value iteration;

    /** This is the closed values as they are in the first lane. */
    public final ClosedForms first;

    public final LaneValues values;

    /**
     * This holds the outcomes of the subtrees around the open block, outermost first. They hold the stores made so far.
     */
    public final List<MaskedEffects> underWay = new ArrayList<>();

    /**
     * This is true if an earlier trip may have been cut short, so that this one need not start at a multiple of the
     * lanes.
     */
    public boolean mayStartAskew;

    /** This is true if a masked store is so slow that a test for all lanes or none should come first. */
    public boolean avoidsMaskedStores;

    private final WaysOut ways;
    private int opaqueTests;

    public VectorIteration(
            StripBuilder strips, boolean isFast, Value iteration, ClosedForms first, LaneValues values, WaysOut ways) {
        this.strips = strips;
        this.isFast = isFast;
        this.iteration = iteration;
        this.first = first;
        this.values = values;
        this.ways = ways;
    }

    /** Leaves this trip to the scalar loop if the condition holds in any lane. Nothing may have been stored. */
    public void abandonIf(Lanes condition) {
        Builder b = strips.b;
        Value any = b.settled(strips.any(condition));
        if (any.isConstant(0)) return;
        Block out = b.coldBlock();
        Block on = b.block();
        b.branch(unsettled(any), out, on);
        b.enter(out);
        b.jump(ways.end, b.bool(true));
        b.enter(on);
    }

    /**
     * Starts this trip over without the first lane of a mask and all that follow it, if the mask has any. The fast loop
     * leaves that to the masked loop. Nothing may have been stored.
     */
    public void cutBefore(Lanes lanes) {
        Builder b = strips.b;
        Block cut = b.coldBlock();
        Block on = b.block();
        b.branch(unsettled(strips.any(lanes)), cut, on);
        b.enter(cut);
        if (isFast) b.jump(ways.end, b.bool(false));
        else
            b.jump(
                    ways.retry,
                    b.op(
                            Op.TRAILING_ZEROS,
                            b.emit(Op.MASK_BITS, Type.I32, strips.spread(lanes).first())));
        b.enter(on);
    }

    /** Gives the condition in a form that the builder cannot fold, so that both ways from a branch on it stay open. */
    public Value unsettled(Value condition) {
        Builder b = strips.b;
        Value known = b.settled(condition);
        return known.isConstant() ? b.op(known.imm != 0 ? Op.NE : Op.EQ, iteration, - ++opaqueTests) : condition;
    }
}
