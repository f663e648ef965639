package dev.culebra.vector.plan;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.recurrence.Compression;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.UpdatePoint;
import java.util.Objects;

/** What a loop would cost as vector code, and the choices that follow from it. */
public final class LoopCost {
    /** Starting and ending a vector loop takes this many cycles. */
    static final double SETTING_UP = 20;

    private static final double OVERLAP_TEST = 2;
    /** A masked trip costs this much more where masks are vectors. */
    private static final double MASKING = 14;
    /** Cores have more ports for 256-bit instructions than the two that the prices assume. */
    private static final double NARROW_DISCOUNT = 0.85;
    /** An arm that costs more than this for one strip is skipped when no lane takes it. */
    private static final double WORTH_SKIPPING = 8;

    private static final double SKIP_TEST = 3;
    private static final double NEARLY_ALWAYS = 0.95;
    /** Lanes wait for the slowest of them, which takes this much longer for each doubling of their number. */
    private static final double DIVERGENCE = 0.15;
    /** If a strip costs less than this, the loop waits for memory rather than for arithmetic. */
    private static final double LIGHT = 16;

    private static final double SHORT = 64;

    /** If a strip costs more than this, interleaving would only fill the instruction cache. */
    private static final double HUGE = 400;
    /** Even with spills, two strips beat one. */
    private static final int MIN_STRIPS = 2;

    private static final int MAX_STRIPS = 4;
    /** This many registers are kept for constants and temporaries. */
    private static final int SHARED_REGISTERS = 2;

    private static final int MAX_TREE_DEPTH = 200;

    private final LoopFacts facts;
    private final BlockFrequencies frequencies;
    private final Packs packs;
    private final int lanes;
    private final LoopBody body;
    private final Target target;
    /** This holds, for each block, one strip's cost of its subtree; that is infinite if the subtree has a loop. */
    private final double[] subtrees;

    private double strip;
    private double code;

    LoopCost(LoopFacts facts, BlockFrequencies frequencies, Packs packs, int lanes, Target target) throws Obstacle {
        this.frequencies = frequencies;
        this.facts = facts;
        this.packs = packs;
        this.lanes = lanes;
        this.body = facts.body;
        this.target = target;
        subtrees = new double[body.blocks.size()];
        for (Value value : body.values) subtrees[body.indexOf(value.block)] += price(value);
        for (Recurrence recurrence : facts.recurrences.all()) {
            UpdatePoint site = recurrence.site();
            subtrees[site == null ? 0 : body.indexOf(site.block)] += recurrence.instructions(lanes) * OpCosts.VECTOR_OP;
        }
        subtrees[0] += packs.shuffling();
        double[] prices = subtrees.clone();
        sumSubtrees();
        weighBlocks(prices);
    }

    /**
     * Adds up a strip's cost. Every arm of a fork at which lanes part is paid for, unless it was measured to be
     * often skipped, but only one of a fork that they take alike.
     */
    private void weighBlocks(double[] prices) {
        double[] shares = new double[subtrees.length];
        for (Block block : body.blocks) {
            int own = body.indexOf(block);
            shares[own] = block == body.header ? 1 : shares[body.indexOf(body.parent(block))];
            boolean isTakenAlike = isArm(block) && !facts.shapes.splits(block.dominator());
            if (isArm(block) && block.loop() == block.dominator().loop()) {
                if (isTakenAlike)
                    shares[own] *= block.isMeasured() ? block.probability() : 1.0 / waysOn(block.dominator());
                else if (block.isMeasured() && isWorthSkipping(block))
                    shares[own] = Math.min(shares[own], chanceOfAny(block));
            }
            if (block.isCold()) continue;
            code += prices[own];
            strip += prices[own] * shares[own] * rounds(block);
        }
    }

    private boolean isArm(Block block) {
        return block != body.header && block.predecessors().size() == 1 && body.forks(block.dominator());
    }

    private static int waysOn(Block fork) {
        int ways = 0;
        for (Block way : fork.successors()) if (!way.isCold() && way.loop() == fork.loop()) ways++;
        return Math.max(ways, 1);
    }

    private void sumSubtrees() throws Obstacle {
        int[] depths = new int[subtrees.length];
        for (Block block : body.blocks.subList(1, subtrees.length).reversed()) {
            int own = body.indexOf(block);
            int parent = body.indexOf(body.parent(block));
            if (block.isLoopHeader()) subtrees[own] = Double.POSITIVE_INFINITY;
            // A cold arm is skipped by itself, so it costs its parent nothing; but a loop in it must show.
            boolean isAside = block.isCold() && !block.dominator().isCold() && Double.isFinite(subtrees[own]);
            if (!isAside) subtrees[parent] += subtrees[own];
            Loop left = LoopBody.outermostLeft(block.dominator(), block);
            boolean nests = isArm(block) && (left == null || body.sequels(left).size() > 1);
            depths[parent] = Math.max(depths[parent], depths[own] + (nests ? 1 : 0));
        }
        if (depths[0] > MAX_TREE_DEPTH) throw new Obstacle("its branches nest more than " + MAX_TREE_DEPTH + " deep");
    }

    private double rounds(Block block) {
        double rounds = 1;
        for (Loop inner = block.loop(); inner != null && inner != body.loop; inner = inner.parent()) {
            double wait = facts.shapes.isDivergent(inner) ? DIVERGENCE * Integer.numberOfTrailingZeros(lanes) : 0;
            rounds *= frequencies.rounds(inner) * (1 + wait);
        }
        return rounds;
    }

    private double price(Value value) {
        if (!facts.isInFastTrip(value)) return 0;
        if (value.isAccess()) return accessPrice(value);
        if (value.op == Op.PARAM) {
            int selects =
                    value.block.isLoopHeader() ? 0 : value.block.predecessors().size() - 1;
            return selects * OpCosts.VECTOR_OP;
        }
        boolean isTest = value.op == Op.CHECK || value.op.isTerminator();
        boolean varies = isTest
                ? !facts.shapes.operand(value, 0).isUniform()
                : facts.shapes.of(value).varies();
        return varies ? OpCosts.vector(value, lanes, target) : OpCosts.scalar(value);
    }

    private double accessPrice(Value access) {
        boolean isLoad = access.op == Op.LOAD;
        if (packs.covers(access)) return 1;
        if (isLoad && !facts.shapes.of(access).varies()) return OpCosts.scalar(access);
        if (body.privateArrays.holds(access)) {
            if (facts.shapes.operand(access, 1).isUniform()) return 1;
            return isLoad ? OpCosts.gather(access, lanes, target) : OpCosts.scatter(lanes);
        }
        boolean isMasked = !body.loop.alwaysRuns(access.block) && !facts.tests.isSettled(access, true);
        boolean isNarrow = access.access().element().bytes < Integer.BYTES;
        boolean lacksInstruction = isMasked && isNarrow && !target.hasMaskRegisters();
        boolean isOwned = !isLoad && facts.dependences.groupOf(access).indexing == StoreGroup.Indexing.OWNED;
        if (isOwned) return facts.recurrences.ownerOf(access) instanceof Compression ? 4 : OpCosts.VECTOR_OP;
        if (lacksInstruction && !isLoad) return OpCosts.scatter(lanes);
        if (facts.isAdjacent(access)) return lacksInstruction ? 3 : 1;
        if (facts.strides.isMostlyCheap(access) || (isLoad && facts.isNearby(access))) return 4;
        if (isLoad) {
            Shape index = facts.shapes.operand(access, 1);
            int stride = isMasked || index.varies() ? 0 : AccessForms.elementStride(access.access(), index.stride());
            return stride != 0 ? OpCosts.stridedLoad(Math.abs(stride), lanes) : OpCosts.gather(access, lanes, target);
        }
        StoreGroup group = facts.dependences.groupOf(access);
        if (facts.dependences.anyRecordAround(group).isEmpty() && facts.isSpreadOut(group, target.hasMaskRegisters()))
            return OpCosts.interleaving(facts.elementStride(access), 1) * 2;
        int size = isMasked ? 0 : facts.dependences.anyRecordAround(group).size();
        return size > 0 ? 1 + OpCosts.interleaving(size, size) / size : OpCosts.scatter(lanes) * (isMasked ? 0.5 : 1);
    }

    /** Gives the cycles for one iteration, with its share of the loop's own counting. */
    double perIteration() {
        return (strip + 1) / lanes * (target.vectorBits() <= 256 ? NARROW_DISCOUNT : 1);
    }

    public boolean isLight() {
        return strip < LIGHT;
    }

    /** Tells whether a trip should test if any lane takes a block, and jump over it if none does. */
    public boolean isWorthSkipping(Block block) {
        double cost = subtrees[body.indexOf(block)];
        if (Double.isInfinite(cost) || (block.isCold() && cost > 0)) return true;
        for (Block sibling : block.dominator().successors()) if (sibling.isCold()) return false;
        if (!block.isMeasured()) return cost > WORTH_SKIPPING;
        double any = chanceOfAny(block);
        // Lanes that seem always to take an arm may still come in runs that do not, and the test is then well
        // predicted.
        if (any > NEARLY_ALWAYS) return cost > WORTH_SKIPPING && block.probability() < NEARLY_ALWAYS;
        return (1 - any) * cost * MAX_STRIPS > SKIP_TEST + OpCosts.MISPREDICTION * Math.min(any, 1 - any);
    }

    /** Gives the chance that a whole trip has a lane that takes a measured arm, if the lanes choose independently. */
    public double chanceOfAny(Block arm) {
        double each = frequencies.perIteration(arm, Objects.requireNonNull(arm.loop()));
        return 1 - Math.pow(1 - Math.min(each, 1), (double) lanes * MAX_STRIPS);
    }

    /** Gives the measured chance that an iteration leaves the loop at a test that a trip must make. */
    double chanceOfLeaving() {
        double chance = 0;
        for (Block exit : body.loop.exits()) {
            if (!exit.isMeasured() || facts.tests.isSettled(exit.dominator().terminator(), true)) continue;
            chance += exit.probability() * frequencies.perIteration(exit.dominator(), body.loop);
        }
        return chance;
    }

    /** Gives the fewest iterations for which starting the vector loop pays. */
    int minIterations(double scalarCost) {
        if (!body.loop.children().isEmpty()) return lanes / 2;
        double start = SETTING_UP + OVERLAP_TEST * facts.dependences.hazards.size() + strip;
        if (!target.hasMaskRegisters()) start += MASKING;
        for (Recurrence recurrence : facts.recurrences.all()) start += recurrence.cyclesToStart();
        for (Value value : body.values) {
            // Under a mask there are no shuffled loads and stores.
            boolean isAccess = value.isAccess() && facts.isEmitted(value);
            boolean isStrided = isAccess && facts.shapes.operand(value, 1).stride() != 0;
            if (isStrided && !facts.isAdjacent(value)) start += OpCosts.scatter(lanes);
        }
        return Math.clamp(Math.round(start / scalarCost), 2, Dependences.MAX_ITERATIONS);
    }

    /** Tells whether a masked trip would gather and scatter so much that scalar code is faster. */
    boolean isSlowUnderMasks() {
        boolean gathersSlowly = body.loop.parent() != null && !target.hasMaskRegisters() && gathers();
        return !packs.isEmpty() || (strip < SHORT && (mostFields() > 1 || gathersSlowly));
    }

    private boolean gathers() {
        for (Value value : body.values) {
            if (value.op == Op.LOAD
                    && facts.isEmitted(value)
                    && facts.shapes.operand(value, 1).varies()) return true;
        }
        return false;
    }

    /** Gives how many strips keep the iterations that are left over few, and still touch several vectors. */
    int stripsWithoutMasks() {
        return Math.max(1, MAX_STRIPS / (gathers() ? MAX_STRIPS : mostFields()));
    }

    private int mostFields() {
        int most = 1;
        for (Value value : body.values) {
            if (value.isAccess() && facts.isEmitted(value)) most = Math.max(most, Math.abs(facts.elementStride(value)));
        }
        return most;
    }

    int bestStrips() {
        if (code > HUGE || body.privateArrays.isLarge()) return 1;
        for (Recurrence recurrence : facts.recurrences.all()) if (recurrence.prefersLongTrips()) return MAX_STRIPS;
        int period = facts.recurrences.period();
        if (period > 1 && isLight()) return period / lanes;
        // A long chain of arithmetic waits on latency, which more strips hide even if some values spill.
        if (body.loop.children().isEmpty() && !isLight()) return MAX_STRIPS;
        int perStrip = RegisterPressure.of(facts) + (target.hasMaskRegisters() ? 0 : Math.min(facts.masks(), 2));
        int fitting = (target.vectorRegisters() - SHARED_REGISTERS) / perStrip;
        // A short inner loop waits on its own latency too.
        boolean waits = !body.loop.children().isEmpty() && code < SHORT;
        return Math.clamp(fitting, waits ? MIN_STRIPS + 1 : MIN_STRIPS, MAX_STRIPS);
    }
}
