package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;

/** What a loop would cost as vector code, and the choices that follow from it. */
final class Costs {
    /** Starting and ending a vector loop, in cycles. */
    static final double SETTING_UP = 20;

    private static final double OVERLAP_TEST = 2;
    /** What a masked trip costs more where masks are vectors. */
    private static final double MASKING = 14;
    /** Cores have more ports for 256-bit instructions than the two that the prices assume. */
    private static final double NARROW_DISCOUNT = 0.85;
    /** An arm that costs more than this for one strip is skipped when no lane takes it. */
    private static final double WORTH_SKIPPING = 8;
    /** Lanes wait for the slowest of them: so much longer, for each doubling of their number. */
    private static final double DIVERGENCE = 0.15;
    /** Below this for a strip, a loop waits for memory rather than for arithmetic. */
    private static final double LIGHT = 16;

    private static final double SHORT = 64;

    /** Above this for a strip, interleaving would only fill the instruction cache. */
    private static final double HUGE = 400;
    /** Even with spills, two strips beat one. */
    private static final int MIN_STRIPS = 2;

    private static final int MAX_STRIPS = 4;
    /** For constants and temporaries. */
    private static final int SHARED_REGISTERS = 2;

    private static final int MAX_TREE_DEPTH = 200;

    private final Plan plan;
    private final Body body;
    private final Target target;
    /** For each block, one strip's cost of it and all that hangs from it; infinite with a loop in there. */
    private final double[] subtrees;

    private double strip;
    private double code;

    Costs(Plan plan, Target target) throws Obstacle {
        this.plan = plan;
        this.body = plan.body;
        this.target = target;
        subtrees = new double[body.blocks.size()];
        for (Value value : body.values) subtrees[body.indexOf(value.block)] += price(value);
        weighBlocks();
        sumSubtrees();
    }

    /** Every arm of a fork at which lanes part is paid for, but only one of a fork that they take alike. */
    private void weighBlocks() {
        double[] shares = new double[subtrees.length];
        for (Block block : body.blocks) {
            int own = body.indexOf(block);
            shares[own] = block == body.header ? 1 : shares[body.indexOf(body.parent(block))];
            boolean isTakenAlike = isArm(block) && !plan.shapes.splits(block.dominator());
            if (isTakenAlike && block.loop() == block.dominator().loop()) shares[own] /= waysOn(block.dominator());
            if (block.isCold()) continue;
            code += subtrees[own];
            strip += subtrees[own] * shares[own] * rounds(block);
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
            Loop left = Body.outermostLeft(block.dominator(), block);
            boolean nests = isArm(block) && (left == null || body.sequels(left).size() > 1);
            depths[parent] = Math.max(depths[parent], depths[own] + (nests ? 1 : 0));
        }
        if (depths[0] > MAX_TREE_DEPTH) throw new Obstacle("its branches nest more than " + MAX_TREE_DEPTH + " deep");
    }

    private double rounds(Block block) {
        double rounds = 1;
        for (Loop inner = block.loop(); inner != null && inner != body.loop; inner = inner.parent()) {
            double wait = plan.shapes.isDivergent(inner) ? DIVERGENCE * Integer.numberOfTrailingZeros(plan.lanes) : 0;
            rounds *= Prices.ROUNDS * (1 + wait);
        }
        return rounds;
    }

    private double price(Value value) {
        if (!plan.isInFastTrip(value)) return 0;
        if (value.isAccess()) return accessPrice(value);
        if (value.op == Op.PARAM) {
            int selects =
                    value.block.isLoopHeader() ? 0 : value.block.predecessors().size() - 1;
            return selects * Prices.VECTOR_OP;
        }
        boolean isTest = value.op == Op.CHECK || value.op.isTerminator();
        boolean varies = value.op == Op.SUM_ADD
                || (isTest
                        ? !plan.shapes.operand(value, 0).isUniform()
                        : plan.shapes.of(value).varies());
        return varies ? Prices.vector(value, plan.lanes, target) : Prices.scalar(value);
    }

    private double accessPrice(Value access) {
        boolean isLoad = access.op == Op.LOAD;
        if (isLoad && !plan.shapes.of(access).varies()) return Prices.scalar(access);
        if (body.scratch.holds(access)) {
            if (plan.shapes.operand(access, 1).isUniform()) return 1;
            return isLoad ? Prices.gather(access, plan.lanes, target) : Prices.scatter(plan.lanes);
        }
        boolean isMasked = !body.loop.alwaysRuns(access.block) && !plan.bounds.isSettled(access, true);
        boolean isNarrow = access.access().element().bytes < Integer.BYTES;
        boolean lacksInstruction = isMasked && isNarrow && !target.hasMaskRegisters();
        if (lacksInstruction && !isLoad) return Prices.scatter(plan.lanes);
        if (plan.isAdjacent(access)) return lacksInstruction ? 3 : 1;
        if (plan.habits.isMostlyCheap(access)) return 4;
        if (isLoad) {
            Shape index = plan.shapes.operand(access, 1);
            int stride = isMasked || index.varies() ? 0 : Loads.elementStride(access.access(), index.stride());
            return stride != 0 ? 1.5 * Math.abs(stride) : Prices.gather(access, plan.lanes, target);
        }
        Cell cell = plan.footprint.cellOf(access);
        if (cell.kind == Cell.Kind.OWNED) return cell.owner instanceof Cursor ? 4 : Prices.VECTOR_OP;
        boolean isShuffled = !isMasked && !plan.footprint.recordAround(cell).isEmpty();
        return isShuffled ? 3 : Prices.scatter(plan.lanes) * (isMasked ? 0.5 : 1);
    }

    /** With the loop's own counting. */
    double perIteration() {
        return (strip + 1) / plan.lanes * (target.vectorBits() <= 256 ? NARROW_DISCOUNT : 1);
    }

    boolean isLight() {
        return strip < LIGHT;
    }

    boolean isWorthSkipping(Block block) {
        double cost = subtrees[body.indexOf(block)];
        if (Double.isInfinite(cost) || (block.isCold() && cost > 0)) return true;
        for (Block sibling : block.dominator().successors()) if (sibling.isCold()) return false;
        return cost > WORTH_SKIPPING;
    }

    /** The fewest iterations for which starting the vector loop pays. */
    int minIterations() {
        if (!body.loop.children().isEmpty()) return plan.lanes / 2;
        double start = SETTING_UP + OVERLAP_TEST * plan.footprint.hazards.size() + strip;
        if (!target.hasMaskRegisters()) start += MASKING;
        for (Value value : body.values) {
            // Under a mask there are no shuffled loads and stores.
            boolean isAccess = value.isAccess() && plan.isEmitted(value);
            boolean isStrided = isAccess && plan.shapes.operand(value, 1).stride() != 0;
            if (isStrided && !plan.isAdjacent(value)) start += Prices.scatter(plan.lanes);
        }
        double scalar = Prices.ownIteration(body.loop, Prices.frequencies(body.loop), plan.usage);
        return Math.clamp(Math.round(start / scalar), 2, Plan.MAX_ITERATIONS);
    }

    int bestStrips() {
        if (code > HUGE || body.scratch.isLarge()) return 1;
        for (Cell cell : plan.footprint.cells) {
            if (cell.kind == Cell.Kind.SUMS && isLight()) return Frame.PARTIAL_SUMS / plan.lanes;
        }
        if (Packing.of(plan, MAX_STRIPS) != null) return MAX_STRIPS;
        // A long chain of arithmetic waits on latency, which more strips hide even if some values spill.
        if (body.loop.children().isEmpty() && !isLight()) return MAX_STRIPS;
        int perStrip = Pressure.of(plan) + (target.hasMaskRegisters() ? 0 : Math.min(plan.masks(), 2));
        int fitting = (target.vectorRegisters() - SHARED_REGISTERS) / perStrip;
        // A short inner loop waits on its own latency too.
        boolean waits = !body.loop.children().isEmpty() && code < SHORT;
        return Math.clamp(fitting, waits ? MIN_STRIPS + 1 : MIN_STRIPS, MAX_STRIPS);
    }
}
