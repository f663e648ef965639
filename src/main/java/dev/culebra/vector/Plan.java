package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that is known of a loop that can be vectorised, and how wide it is to run. */
final class Plan {
    static final int MIN_LANES = 4;
    /** The most iterations in one trip. */
    static final int MAX_ITERATIONS = 64;

    final Usage usage;
    final Body body;
    final Shapes shapes;
    final Habits habits;
    final Bounds bounds;
    final Demand demand;
    final List<Recurrence> recurrences;
    final Footprint footprint;
    final Speculation speculation;
    final Costs costs;
    final int lanes;
    /** How many strips the fast loop interleaves. */
    final int strips;
    /** Null where the fast loop holds one element in each lane. */
    final @Nullable Packing packing;
    /** Without mask registers a masked store takes a dozen cycles on AMD's cores, so a test for all or none pays. */
    final boolean avoidsMaskedStores;

    Plan(Loop loop, Usage usage, Target target) throws Obstacle {
        this.usage = usage;
        avoidsMaskedStores = !target.hasMaskRegisters() && loop.header.role() != Block.Role.DRAFT;
        body = new Body(loop, usage);
        for (Value value : body.values) if (usage.isLive(value)) requireVectorForm(value);
        shapes = new Shapes(body);
        bounds = new Bounds(body, shapes, usage);
        demand = new Demand(body, bounds, usage);
        recurrences = Recurrences.find(body, shapes, demand);
        footprint = new Footprint(body, shapes, demand, recurrences);
        habits = new Habits(body, shapes);
        speculation = new Speculation(body, shapes, habits, bounds, demand, recurrences);
        lanes = Math.min(target.vectorBits() / widestKind(), Integer.highestOneBit(footprint.maxIterations));
        costs = new Costs(this, target);
        strips = Math.min(costs.bestStrips(), Integer.highestOneBit(footprint.maxIterations / lanes));
        packing = Packing.of(this, strips);
    }

    private void requireVectorForm(Value value) throws Obstacle {
        if (value.op == Op.FETCH) throw new Obstacle("iterations use different rows of an array of arrays", value);
        if (value.op == Op.CALL && !value.isPure()) throw new Obstacle("it calls a recursive method", value);
        if (value.op == Op.SUM_BEGIN || value.op == Op.SUM_END) throw new Obstacle("it has a sumDouble inside", value);
        if (value.op == Op.SUM_ADD && !body.loop.alwaysRuns(value.block))
            throw new Obstacle("it skips terms of a sum", value);
    }

    /** The widest kind that is held in vectors decides how many lanes there are. */
    private int widestKind() throws Obstacle {
        int bits = Integer.SIZE;
        for (Value value : body.values) {
            if (!demand.isNeeded(value) || value.op.isTerminator() || value.op == Op.CHECK) continue;
            if (value.type != Type.VOID && !shapes.of(value).varies() && !isKept(value)) continue;
            boolean isAccess = value.isAccess();
            if ((value.op == Op.LENGTH || value.op == Op.SIZE)
                    && shapes.of(value).varies()) {
                throw new Obstacle("iterations use different arrays", value);
            }
            bits = Math.max(bits, value.type.kind.bits);
            for (int k = isAccess || value.op == Op.SUM_ADD ? 1 : 0; k < value.args.length; k++) {
                boolean staysScalar = isAccess && k == 1 && isAdjacent(value);
                if (!staysScalar) bits = Math.max(bits, value.args[k].type.kind.bits);
            }
        }
        return bits;
    }

    private boolean isKept(Value value) {
        for (Loop inner = value.block.loop(); inner != null && inner != body.loop; inner = inner.parent()) {
            if (shapes.isDivergent(inner) && demand.outlives(value, inner))
                return !shapes.of(value).isClosed();
        }
        return false;
    }

    /** Whether neighbouring lanes of a load or store touch neighbouring elements. */
    boolean isAdjacent(Value access) {
        if (body.scratch.holds(access)) return false;
        Shape index = shapes.operand(access, 1);
        boolean isScattered = access.op == Op.STORE && footprint.cellOf(access).kind == Cell.Kind.SCATTERED;
        return !isScattered && !index.varies() && Loads.elementStride(access.access(), index.stride()) == 1;
    }

    /** Whether an instruction is emitted in its place in the trip. */
    boolean isEmitted(Value value) {
        if (!demand.isNeeded(value)
                || (value.type != Type.VOID && shapes.of(value).isClosed())) return false;
        return value.op == Op.STORE || !isAbsorbed(value);
    }

    /** Whether an instruction or parameter costs the fast loop anything. */
    boolean isInFastTrip(Value value) {
        boolean isPassedTest = value.type == Type.VOID && bounds.isSettled(value, true);
        return value.op != Op.JUMP && isEmitted(value) && !isPassedTest;
    }

    /** Whether jumps inside the trip pass something to a parameter. */
    boolean isPassed(Value param) {
        if (!demand.isNeeded(param) || isAbsorbed(param)) return false;
        if (param.block != body.header) return true;
        for (Recurrence recurrence : recurrences) if (recurrence.variables().contains(param)) return true;
        return false;
    }

    private boolean isAbsorbed(Value value) {
        for (Recurrence recurrence : recurrences) if (recurrence.absorbs(value)) return true;
        return false;
    }

    /** Whether it is a small loop that may well end early, on what it finds. */
    boolean isSearch() {
        if (!costs.isLight() || !body.loop.children().isEmpty()) return false;
        if (body.header.terminator().op != Op.BRANCH || !body.mayLeave(body.header.terminator())) return false;
        for (Block exit : body.loop.exits()) {
            if (!exit.isCold() && !bounds.isSettled(exit.dominator().terminator(), true)) return true;
        }
        return false;
    }

    /** How many conditions vary from lane to lane. */
    int masks() {
        int masks = 0;
        for (Value value : body.values)
            if (value.type.isBool()
                    && demand.isNeeded(value)
                    && shapes.of(value).varies()) masks++;
        return masks;
    }

    /** Whether an iteration can still leave the loop after it has finished a run of the inner one. */
    boolean mayLeaveAfter(Loop inner) {
        for (Value value : bounds.remaining.reversed()) {
            boolean isDuring = inner.defines(value) && inner.parent() == body.loop;
            boolean isBefore = value.block.loop() == body.loop && value.block.dominates(inner.header);
            if (isAbsorbed(value) || (!isDuring && !isBefore)) return true;
        }
        return false;
    }
}
