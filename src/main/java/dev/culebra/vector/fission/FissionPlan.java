package dev.culebra.vector.fission;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.ControlDependence;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.plan.LoopChooser;
import dev.culebra.vector.plan.OpCosts;
import dev.culebra.vector.recurrence.PartialSums;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Divides the work of a loop that cannot be vectorised whole. What depends on earlier iterations is <em>serial</em>.
 * The rest can be computed <em>ahead</em>, in lanes, and left in buffers for a scalar loop that runs <em>behind</em>:
 *
 * <pre>
 * for (i...) sum += Math.exp(x[i]);    ==&gt;    for (a chunk of i) buffer[j] = Math.exp(x[i]);
 *                                             for (the same chunk) sum += buffer[j];
 * </pre>
 *
 * The other way round, the loop ahead is the scalar one: it computes the {@link SerialState}, and all else counts as serial.
 * The loop behind then finds its state in buffers, and can be vectorised:
 *
 * <pre>
 * for (i...) out[i] = Math.sin(p += dp);  ==&gt;  for (a chunk of i) buffer[j] = p += dp;
 *                                              for (the same chunk) out[i] = Math.sin(buffer[j]);
 * </pre>
 *
 * All stores stay behind, in their order. A loop inside goes to one side whole.
 */
final class FissionPlan {
    /** A gain of fewer cycles than this in an iteration hides behind the latency of the serial part anyway. */
    private static final double MIN_GAIN = 5;

    private static final double BUFFER_COST = 1;
    private static final int MAX_BUFFERS = 24;
    private static final int MAX_BLOCKS = 400;

    final LoopBody body;
    final ShapeAnalysis shapes;
    final HoistedTests tests;
    /** This says whether it is the loop behind that is to be vectorised. */
    final boolean sourcesFirst;
    /** These pairs of slots must not overlap, since one is read ahead and the other written behind. */
    final Set<List<Value>> keptApart = new LinkedHashSet<>();

    final List<Value> buffered = new ArrayList<>();
    private final Usage usage;
    final ControlDependence control;
    private final List<Value> stores = new ArrayList<>();
    private final Set<Value> serial = new HashSet<>();
    private final Set<Value> behind = new HashSet<>();
    /** This is true if the loop behind has a check. The loop ahead may then run iterations that Java never reaches. */
    boolean hasSerialCheck;

    /** Gives null unless enough of the loop can run ahead. */
    static @Nullable FissionPlan of(Loop loop, LoopChooser choices, boolean sourcesFirst) {
        try {
            FissionPlan split = new FissionPlan(loop, choices.usage, sourcesFirst);
            boolean pays = split.gain(choices.frequencies) * choices.margin >= MIN_GAIN;
            return pays && split.buffered.size() <= MAX_BUFFERS ? split : null;
        } catch (Obstacle obstacle) {
            return null;
        }
    }

    private FissionPlan(Loop loop, Usage usage, boolean sourcesFirst) throws Obstacle {
        this.sourcesFirst = sourcesFirst;
        this.usage = usage;
        if (loop.blocks().size() > MAX_BLOCKS) throw new Obstacle("it is too large to split");
        body = new LoopBody(loop, usage);
        shapes = new ShapeAnalysis(body);
        tests = new HoistedTests(body, shapes, usage);
        control = new ControlDependence(body);
        for (Value value : body.values) {
            if (value.op == Op.STORE) stores.add(value);
            else if (value.hasEffect()
                    && !value.op.isTerminator()
                    && value.op != Op.CHECK
                    && !PartialSums.isTerm(value)) {
                throw new Obstacle("it has an effect that cannot wait", value);
            }
        }
        Set<Value> sources =
                sourcesFirst ? SerialState.of(body, shapes, new NeededValues(body, tests, usage), control) : Set.of();
        if (sourcesFirst && sources.isEmpty()) throw new Obstacle("it has no running state");
        for (Value value : sourcesFirst ? body.values : List.of(body.header.params())) {
            if (!sources.contains(value) && !isClosed(value) && usage.isLive(value) && value.op != Op.JUMP)
                serial.add(value);
        }
        while (spreadSerial()) keptApart.clear();
        for (Value variable : body.header.params()) {
            if (sources.contains(variable) && isSerial(variable)) throw new Obstacle("its state depends on its stores");
        }
        for (int known = -1; known < behind.size(); spreadBehind()) known = behind.size();
    }

    boolean isSerial(Value value) {
        return serial.contains(value);
    }

    /** Tells whether the loop behind computes a value, reads it from its buffer, or obeys a terminator. */
    boolean isBehind(Value value) {
        return behind.contains(value);
    }

    private boolean spreadSerial() throws Obstacle {
        int before = serial.size();
        boolean hadSerialCheck = hasSerialCheck;
        for (Value value : body.values) {
            if (!usage.isLive(value) || value.op == Op.JUMP || !(isSerial(value) || mustBeSerial(value))) continue;
            serial.add(value);
            hasSerialCheck |= value.op == Op.CHECK;
            if (value.op.isTerminator() && body.mayLeave(value))
                throw new Obstacle("its end depends on the serial part");
            if (value.op.isTerminator() || value.block.loop() != body.loop) {
                for (Value governed : control.governedBy(value.block)) if (!isClosed(governed)) serial.add(governed);
            }
        }
        return serial.size() > before || hasSerialCheck != hadSerialCheck;
    }

    boolean isClosed(Value value) {
        return value.type != Type.VOID && shapes.of(value).isClosed();
    }

    private boolean mustBeSerial(Value value) {
        if (value.op.writesMemory()) return true;
        if (isClosed(value)) return false;

        for (Value operand : body.operands(value)) if (isSerial(operand)) return true;
        if (hasSerialCheck && (value.block.loop() != body.loop || !isHarmlessOnceChecked(value))) return true;
        return value.op == Op.LOAD && !canLoadAhead(value);
    }

    private static boolean isHarmlessOnceChecked(Value value) {
        if (value.op == Op.LOAD) return AccessForms.isArrayLoad(value) || AccessForms.staysInTable(value);
        return value.op == Op.CHECK || value.op.isTerminator() || value.isSpeculatable();
    }

    private boolean canLoadAhead(Value load) {
        for (Value store : stores) {
            if (!Aliases.mayShareMemory(load, store)) continue;
            Shape index = shapes.of(load.index());
            boolean readsFirst =
                    load.block.id() < store.block.id() || (load.block == store.block && load.id < store.id);
            boolean isOwnElement = index.isClosed() && AccessForms.elementStride(load.access(), index.stride()) != 0;
            if (readsFirst && isOwnElement && Aliases.areSamePlace(load, store)) continue;
            if (load.memory() == store.memory()) return false;
            for (Value access : List.of(load, store)) {
                if (access.memory().type != Type.I32
                        || !shapes.of(access.memory()).isInvariant()) return false;
            }
            keptApart.add(List.of(load.memory(), store.memory()));
        }
        return true;
    }

    private void spreadBehind() throws Obstacle {
        for (Value value : body.values.reversed()) {
            if (!usage.isLive(value) || value.op == Op.JUMP || isClosed(value)) continue;
            boolean isObeyed = !isSerial(value) && value.op.isTerminator() && decidesSomethingBehind(value.block);
            if (isObeyed && value.block.loop() != body.loop) throw new Obstacle("both sides need a loop inside it");
            if (isObeyed || isSerial(value)) behind.add(value);
            if (!isBehind(value) || buffered.contains(value)) continue;
            if (!isSerial(value) && !isObeyed && !isCheap(value)) {
                buffered.add(value);
                continue;
            }
            for (Value operand : value.op == Op.PARAM ? body.operands(value) : List.of(value.args)) {
                if (body.loop.defines(operand)) behind.add(operand);
            }
        }
    }

    /** Tells whether a value is as cheap to compute again as to read from a buffer. */
    private boolean isCheap(Value value) {
        return value.op == Op.LOAD
                && value.block.loop() == body.loop
                && isClosed(value.memory())
                && isClosed(value.index());
    }

    private boolean decidesSomethingBehind(Block fork) {
        if (!body.forks(fork)) return false;
        for (Value governed : control.governedBy(fork)) {
            boolean isReadAnyway =
                    !isSerial(governed) && (governed.block.loop() != body.loop || control.isMerge(governed, fork));
            if (isBehind(governed) && !isReadAnyway && !isClosed(governed)) return true;
        }
        return false;
    }

    private double gain(BlockFrequencies frequencies) {
        double gain = -BUFFER_COST * buffered.size();
        for (Value value : body.values) {
            boolean goesToLanes = sourcesFirst ? isSerial(value) : !isBehind(value) || buffered.contains(value);
            if (!usage.isLive(value) || isClosed(value) || !goesToLanes) continue;
            gain += OpCosts.scalar(value) * frequencies.perIteration(value.block, body.loop);
        }
        return gain;
    }
}
