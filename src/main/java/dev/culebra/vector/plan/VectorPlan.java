package dev.culebra.vector.plan;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.WordPhase;
import dev.culebra.vector.narrow.NarrowPlan;
import org.jspecify.annotations.Nullable;

/** Says how a loop is to run as vector code on one machine. */
public final class VectorPlan {
    /** After a tentative loop stops, the whole loop runs at least this many iterations in order. */
    public static final int MIN_STINT = 16;

    /** Trips are kept so short that no more than this share of them is expected to be abandoned. */
    private static final double MAX_ABANDONED = 0.3;

    public final LoopFacts facts;
    public final Packs packs;
    public final LoopCost costs;
    public final int lanes;

    /** The fast loop interleaves this many strips. */
    public final int strips;

    /** This is null unless the fast loop runs in lanes of bytes or shorts. Its trip is then as long as the strips. */
    public final @Nullable NarrowPlan narrow;

    /** This says that only narrow lanes beat scalar code, which therefore does all that they leave. */
    public final boolean isNarrowOnly;

    /** If this is false, scalar code does what the fast loop leaves, because it is faster at that than masked code. */
    public final boolean hasMaskedLoop;

    /** With fewer iterations than this, starting the vector loop does not pay. */
    public final int minIterations;

    /** Without mask registers a masked store takes a dozen cycles on AMD's cores, so a test for all or none pays. */
    public final boolean avoidsMaskedStores;

    /** This is 0 for a search, whose first iterations are scalar anyway. */
    private final double chanceOfLeaving;

    /** {@code scalarCost} is that of one scalar iteration, without the loops inside it. */
    VectorPlan(LoopFacts facts, BlockFrequencies frequencies, Target target, double scalarCost) throws Obstacle {
        this.facts = facts;
        WordPhase phase = facts.shapes.phase;
        int mostPerTrip = Math.min(facts.dependences.maxIterations, phase == null ? Integer.MAX_VALUE : phase.period());
        lanes = Math.min(target.vectorBits() / facts.widestKind(), Integer.highestOneBit(mostPerTrip));
        packs = new Packs(facts, lanes);
        costs = new LoopCost(facts, frequencies, packs, lanes, target);
        chanceOfLeaving = isSearch() ? 0 : costs.chanceOfLeaving();
        mostPerTrip = (int) Math.clamp(MAX_ABANDONED / chanceOfLeaving, lanes, mostPerTrip);
        NarrowPlan offer = Narrowing.of(facts, target, mostPerTrip);
        narrow = offer != null && offer.perIteration() < costs.perIteration() ? offer : null;
        isNarrowOnly =
                narrow != null && costs.perIteration() > scalarCost && facts.speculation.guardedInFastLoop.isEmpty();
        boolean masksAreSlow = narrow != null ? !target.hasMaskRegisters() : costs.isSlowUnderMasks();
        hasMaskedLoop = !isNarrowOnly && !(masksAreSlow && runsWithoutMasks());
        int ordinaryStrips = Math.min(costs.bestStrips(), Integer.highestOneBit(mostPerTrip / lanes));
        if (phase != null) ordinaryStrips = Integer.highestOneBit(ordinaryStrips);
        strips = narrow != null
                ? narrow.iterations / lanes
                : hasMaskedLoop ? ordinaryStrips : Math.min(ordinaryStrips, costs.stripsWithoutMasks());
        minIterations = hasMaskedLoop ? costs.minIterations(scalarCost) : hasStripLoop() ? lanes : lanes * strips;
        avoidsMaskedStores = !target.hasMaskRegisters();
    }

    /** Gives the cycles for one iteration, with its share of the trips that are abandoned and done again in order. */
    double cost(double scalarCost) {
        int trip = lanes * strips;
        double replayed = isTentative() ? Math.max(trip, MIN_STINT) : trip / 2.0;
        double each = narrow != null ? narrow.perIteration() : costs.perIteration();
        double wasted = trip * each + LoopCost.SETTING_UP + replayed * (scalarCost - each);
        return each + chanceOfLeaving * wasted;
    }

    /** Gives the most iterations that one vector holds. */
    public int mostLanes() {
        return narrow != null ? narrow.lanes : lanes;
    }

    /** Tells whether a loop of single unmasked strips does what narrow lanes leave, in place of the masked loop. */
    public boolean hasStripLoop() {
        return narrow != null && !hasMaskedLoop && !isNarrowOnly;
    }

    /** Tells whether unmasked trips can start with the first iteration, and go on as long as any vector code could. */
    private boolean runsWithoutMasks() {
        boolean mayBeCut = !facts.speculation.guarded.isEmpty() || facts.recurrences.cutFastTrips();
        return !mayBeCut
                && facts.tests.hopedFor.isEmpty()
                && facts.shapes.phase == null
                && facts.recurrences.period() == 1;
    }

    /** Tells whether it is a light loop that stores and may start very often, so that short runs need a quicker way in. */
    public boolean hasShortForm() {
        boolean isInner =
                facts.body.loop.parent() != null && facts.body.loop.children().isEmpty() && !isTentative();
        boolean isPlain = facts.recurrences.all().isEmpty() && facts.tests.remaining.isEmpty() && narrow == null;
        return isInner && isPlain && hasMaskedLoop && costs.isLight() && runsWithoutMasks();
    }

    private boolean isTentative() {
        return facts.body.header.role() == Block.Role.TENTATIVE;
    }

    /** Tells whether a trip starts by finding each lane's value of some recurrence, as for a prefix sum. */
    public boolean looksAhead() {
        return !facts.recurrences.ahead().isEmpty();
    }

    /** Tells whether a few iterations run in a scalar copy of the loop first. */
    public boolean startsInOrder() {
        return isSearch() || (facts.recurrences.needScalarStart() && canBeProbed());
    }

    private boolean canBeProbed() {
        Value test = facts.body.header.terminator();
        return !isTentative()
                && facts.body.loop.children().isEmpty()
                && test.op == Op.BRANCH
                && facts.body.mayLeave(test);
    }

    /** Tells whether it is a small loop that may well end early, on what it finds. */
    private boolean isSearch() {
        LoopBody body = facts.body;
        if (!costs.isLight() || !canBeProbed()) return false;
        for (Block exit : body.loop.exits()) {
            if (!exit.isCold() && !facts.tests.isSettled(exit.dominator().terminator(), true)) return true;
        }
        return false;
    }
}
