package dev.culebra.vector.plan;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.vector.analysis.LoopBody;
import org.jspecify.annotations.Nullable;

/** Says how a loop is to run as vector code on one machine. */
public final class VectorPlan {
    public final LoopFacts facts;
    public final LoopCost costs;
    public final int lanes;

    /** The fast loop interleaves this many strips. */
    public final int strips;

    /** This is null where the fast loop holds one element in each lane. */
    public final @Nullable Packing packing;

    /** With fewer iterations than this, starting the vector loop does not pay. */
    public final int minIterations;

    /** Without mask registers a masked store takes a dozen cycles on AMD's cores, so a test for all or none pays. */
    public final boolean avoidsMaskedStores;

    /** {@code scalarCost} is that of one scalar iteration, without the loops inside it. */
    VectorPlan(LoopFacts facts, Target target, double scalarCost) throws Obstacle {
        this.facts = facts;
        int mostPerTrip = facts.dependences.maxIterations;
        lanes = Math.min(target.vectorBits() / facts.widestKind(), Integer.highestOneBit(mostPerTrip));
        costs = new LoopCost(facts, lanes, target);
        strips = Math.min(costs.bestStrips(), Integer.highestOneBit(mostPerTrip / lanes));
        packing = Packing.of(facts, strips);
        minIterations = costs.minIterations(scalarCost);
        avoidsMaskedStores = !target.hasMaskRegisters() && facts.body.header.role() != Block.Role.DRAFT;
    }

    /** Tells whether it is a small loop that may well end early, on what it finds. */
    public boolean isSearch() {
        LoopBody body = facts.body;
        if (!costs.isLight() || !body.loop.children().isEmpty()) return false;
        if (body.header.terminator().op != Op.BRANCH || !body.mayLeave(body.header.terminator())) return false;
        for (Block exit : body.loop.exits()) {
            if (!exit.isCold() && !facts.tests.isSettled(exit.dominator().terminator(), true)) return true;
        }
        return false;
    }
}
