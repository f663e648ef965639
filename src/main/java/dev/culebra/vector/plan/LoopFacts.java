package dev.culebra.vector.plan;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LikelyStrides;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NearbyIndices;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.analysis.WordPhase;
import dev.culebra.vector.recurrence.PartialSums;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.RecurrenceFinder;
import dev.culebra.vector.recurrence.Recurrences;
import dev.culebra.vector.recurrence.WordUpdate;

/** All that the analyses know of a loop that can be vectorised. None of it depends on the machine. */
public final class LoopFacts {
    public final LoopBody body;
    public final ShapeAnalysis shapes;
    public final HoistedTests tests;
    public final NeededValues needed;
    public final Recurrences recurrences;
    public final Dependences dependences;
    public final LikelyStrides strides;
    public final Speculation speculation;

    /**
     * This is 1, or -1 if a trip's first lane has its last iteration. A loop that goes down through memory then needs no
     * shuffles.
     */
    public final int direction;

    /** Runs the analyses, each of which takes those that it needs. Any of them may refuse the loop. */
    LoopFacts(Loop loop, Usage usage, boolean fastMath) throws Obstacle {
        body = new LoopBody(loop, usage);
        for (Value value : body.values) if (usage.isLive(value)) requireVectorForm(value, loop);
        ShapeAnalysis plain = new ShapeAnalysis(body);
        WordPhase phase = WordPhase.of(body, plain);
        shapes = phase == null ? plain : new ShapeAnalysis(body, phase);
        tests = new HoistedTests(body, shapes, usage);
        needed = new NeededValues(body, tests, usage);
        recurrences = RecurrenceFinder.find(body, shapes, tests, needed, fastMath);
        for (Value value : recurrences.computedAhead()) if (value.op == Op.LOAD) tests.loadAhead(value);
        dependences = new Dependences(body, shapes, needed, recurrences);
        direction = gainsByReversal() ? -1 : 1;
        strides = new LikelyStrides(body, shapes, direction);
        speculation = new Speculation(body, shapes, strides, tests, needed, recurrences);
    }

    private boolean gainsByReversal() {
        if (!recurrences.takeLanesInAnyOrder() || shapes.phase != null) return false;
        int gain = 0;
        for (Value value : body.values) {
            if (!value.isAccess() || !needed.isNeeded(value) || isAbsorbed(value) || body.privateArrays.holds(value))
                continue;
            Shape index = shapes.operand(value, 1);
            int stride = index.varies() ? 0 : AccessForms.recordSize(value.access(), index.stride());
            // A scatter's later lanes win, and a page guard trusts the first.
            boolean needsOrder = value.op == Op.STORE
                    ? stride == 0 || !index.isClosed()
                    : value.access().region().mayFault() && !tests.remaining.isEmpty();
            if (needsOrder) return false;
            gain -= Integer.signum(stride);
        }
        return gain > 0;
    }

    /** Gives how much a strided value grows from one lane to the next. */
    public long laneStride(Value value) {
        return direction * shapes.of(value).stride();
    }

    /** Gives how many elements apart neighbouring lanes of an access are, or 0 if that is no small constant. */
    public int elementStride(Value access) {
        Shape index = shapes.operand(access, 1);
        return index.varies() ? 0 : AccessForms.recordSize(access.access(), direction * index.stride());
    }

    private static void requireVectorForm(Value value, Loop loop) throws Obstacle {
        if (value.op == Op.FETCH)
            throw new Obstacle("an iteration leaves for Java to fetch a row or to make an array", value);
        if (value.op == Op.CALL && !value.isPure()) throw new Obstacle("it calls a recursive method", value);
        if (value.op == Op.BASE) throw new Obstacle("it tests whether arrays overlap", value);
        PartialSums.requireVectorForm(value, loop);
    }

    /** Gives the bits of the widest kind that is held in vectors, which decides how many lanes there are. */
    int widestKind() throws Obstacle {
        int bits = Integer.SIZE;
        for (Recurrence recurrence : recurrences.all()) bits = Math.max(bits, recurrence.laneBits());
        for (Value value : body.values) {
            if (!needed.isNeeded(value) || value.op.isTerminator() || value.op == Op.CHECK) continue;
            if (value.type != Type.VOID && !shapes.of(value).varies() && !isKept(value)) continue;
            if (recurrences.ownerOf(value) instanceof WordUpdate update && update.takesMask()) continue;
            boolean isAccess = value.isAccess();
            if ((value.op == Op.LENGTH || value.op == Op.SIZE)
                    && shapes.of(value).varies()) {
                throw new Obstacle("iterations use different arrays", value);
            }
            bits = Math.max(bits, value.type.kind.bits);
            for (int k = isAccess ? 1 : 0; k < value.args.length; k++) {
                boolean staysScalar = isAccess && k == 1 && isAdjacent(value);
                if (!staysScalar) bits = Math.max(bits, value.args[k].type.kind.bits);
            }
        }
        return bits;
    }

    private boolean isKept(Value value) {
        for (Loop inner = value.block.loop(); inner != null && inner != body.loop; inner = inner.parent()) {
            if (shapes.isDivergent(inner) && needed.outlives(value, inner))
                return !shapes.of(value).isClosed();
        }
        return false;
    }

    /** Tells whether neighbouring lanes of a load or store touch neighbouring elements. */
    public boolean isAdjacent(Value access) {
        if (body.privateArrays.holds(access)) return false;
        boolean isScattered =
                access.op == Op.STORE && dependences.groupOf(access).indexing == StoreGroup.Indexing.SCATTERED;
        return !isScattered && elementStride(access) == 1;
    }

    /** Tells whether the lanes of a load mostly want elements of one vector, but not in a fixed pattern. */
    public boolean isNearby(Value load) {
        return direction > 0 && !strides.isMostlyCheap(load) && NearbyIndices.creeps(load, shapes);
    }

    /** Tells whether a store that leaves gaps is best made by masked stores of whole vectors. */
    public boolean isSpreadOut(StoreGroup group, boolean hasCheapMasks) {
        int stride = group.indexing == StoreGroup.Indexing.STRIDED ? elementStride(group.store) : 0;
        return hasCheapMasks && stride > 1 && stride <= AccessForms.MAX_SHUFFLED_STRIDE;
    }

    /** Tells whether an instruction is emitted in its place in the trip. */
    public boolean isEmitted(Value value) {
        if (!needed.isNeeded(value)
                || (value.type != Type.VOID && shapes.of(value).isClosed())) return false;
        return value.op == Op.STORE || !isAbsorbed(value);
    }

    /** Tells whether an instruction or parameter costs the fast loop anything. */
    public boolean isInFastTrip(Value value) {
        boolean isPassedTest = value.type == Type.VOID && tests.isSettled(value, true);
        return value.op != Op.JUMP && isEmitted(value) && !isPassedTest && !recurrences.replacesInFastLoop(value);
    }

    /** Tells whether jumps inside the trip pass something to a parameter. */
    public boolean isPassed(Value param) {
        if (!needed.isNeeded(param) || isAbsorbed(param)) return false;
        if (param.block != body.header) return true;
        return recurrences.variables().contains(param);
    }

    private boolean isAbsorbed(Value value) {
        return recurrences.ownerOf(value) != null;
    }

    /** Gives how many conditions vary from lane to lane. */
    int masks() {
        int masks = 0;
        for (Value value : body.values)
            if (value.type.isBool()
                    && needed.isNeeded(value)
                    && shapes.of(value).varies()) masks++;
        return masks;
    }

    /** Tells whether an iteration can still leave the loop after it has finished a run of the inner one. */
    public boolean mayLeaveAfter(Loop inner) {
        for (Value value : tests.remaining.reversed()) {
            boolean isDuring = inner.defines(value) && inner.parent() == body.loop;
            boolean isBefore = value.block.loop() == body.loop && value.block.dominates(inner.header);
            if (isAbsorbed(value) || (!isDuring && !isBefore)) return true;
        }
        return false;
    }
}
