package dev.culebra.vector.emit;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Emits the values of {@link Slice}s as they are asked for, without branches. */
final class SliceEmitter implements Lookahead {
    private final LoopFacts facts;
    private final LoopBody body;
    private final VectorIteration trip;
    private final StripBuilder strips;
    private final Widener widener;
    private final Lanes active;

    SliceEmitter(LoopFacts facts, VectorIteration trip, Widener widener, Lanes active) {
        this.facts = facts;
        this.trip = trip;
        this.widener = widener;
        this.active = active;
        body = facts.body;
        strips = trip.strips;
    }

    @Override
    public Lanes valueOf(Value value) {
        if (trip.values.has(value)) return trip.values.get(value);
        List<Lanes> operands = new ArrayList<>();
        for (Value operand : body.operands(value)) operands.add(valueOf(operand));
        strips.b.at(value.position);
        Lanes lanes = switch (value.op) {
            case PARAM -> merge(value, operands);
            case LOAD -> widener.load(value, lanesThatMayRead(value));
            // Any lane may be one that Java would not bring here.
            default -> widener.compute(value, new ActiveLanes(strips.no, false));
        };
        trip.values.bindAhead(value, lanes);
        return lanes;
    }

    private ActiveLanes lanesThatMayRead(Value load) {
        HoistedTests tests = facts.tests;
        boolean isInBounds = tests.isReachedByAll(load) || tests.keepsInBounds(load) || AccessForms.staysInTable(load);
        if (isInBounds || tests.isSettled(load, trip.isFast)) return new ActiveLanes(active, true);
        Value length = elementsIn(load);
        Lanes exists = strips.compare(Op.BELOW, trip.values.get(load.index()), Lanes.uniform(length));
        return new ActiveLanes(strips.and(active, exists), false);
    }

    /** Goes by the size, since on a path that does not use it the slot may hold an array of another type. */
    private Value elementsIn(Value load) {
        Builder b = strips.b;
        Value bytes = b.op(Op.MAX, b.emit(Op.SIZE, Type.I64, trip.first.get(load.memory())), 0);
        Value elements =
                b.op(Op.SHR, bytes, Integer.numberOfTrailingZeros(load.access().scale()));
        return b.convert(Op.CONVERT, Kind.I32, elements);
    }

    @Override
    public Lanes merge(Value merge, List<Lanes> choices) {
        if (merge.op == Op.SELECT) return strips.select(valueOf(merge.args[0]), choices.get(0), choices.get(1));
        List<Block> ways = body.waysInto(merge.block);
        Map<Block, Lanes> reached = new HashMap<>(Map.of(body.partingOf(merge.block), strips.yes));
        Lanes merged = choices.getLast();
        for (int k = 0; k < ways.size(); k++) {
            if (merge.argumentFrom(ways.get(k)) == merge.argumentFrom(ways.getLast())) continue;
            merged = strips.select(reaching(ways.get(k), reached), choices.get(k), merged);
        }
        return merged;
    }

    /** Gives the lanes that come to a block. Those that leave the loop on the way do not matter. */
    private Lanes reaching(Block block, Map<Block, Lanes> reached) {
        Lanes lanes = reached.get(block);
        if (lanes != null) return lanes;
        lanes = strips.no;
        for (Block from : block.predecessors()) {
            Lanes takes = strips.yes;
            if (body.forks(from)) {
                Lanes[] ways = strips.waysFrom(from.terminator(), valueOf(from.terminator().args[0]));
                takes = ways[Arrays.asList(from.successors()).indexOf(block)];
            }
            lanes = strips.or(lanes, strips.and(reaching(from, reached), takes));
        }
        reached.put(block, lanes);
        return lanes;
    }
}
