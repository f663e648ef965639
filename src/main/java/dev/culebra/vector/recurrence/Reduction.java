package dev.culebra.vector.recurrence;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A sum, product, minimum or the like whose order does not matter: each lane keeps its own, and they meet at the end. */
public record Reduction(Value variable, Op op) implements Recurrence {
    /** Gives null unless the variable is a reduction. */
    static @Nullable Reduction of(Value variable, LoopBody body, NeededValues needed) {
        Op op = combiningOp(variable, body, needed);
        return op != null && isOrderFree(op, variable.type) ? new Reduction(variable, op) : null;
    }

    /** Gives the one op that folds terms into the variable, if the loop does nothing else with it. */
    public static @Nullable Op combiningOp(Value variable, LoopBody body, NeededValues needed) {
        Set<Value> chain = new LinkedHashSet<>(List.of(variable));
        List<Value> work = new ArrayList<>(chain);
        while (!work.isEmpty()) {
            for (Value user : needed.users(work.removeLast())) if (chain.add(user)) work.add(user);
        }
        Op combining = null;
        for (Value link : chain) {
            List<Value> operands = body.operands(link);
            if (link.op == Op.PARAM || link.op == Op.SELECT) {
                if (link != variable && link.op == Op.PARAM && link.block == body.header) return null;
                if (!chain.containsAll(operands.subList(link.op == Op.SELECT ? 1 : 0, operands.size()))) return null;
                continue;
            }
            Op op = link.op == Op.SUB ? Op.ADD : link.op;
            if (!isOrderFree(op, Type.I32) || (combining != null && op != combining)) return null;
            if (chain.contains(link.args[1]) && (link.op == Op.SUB || chain.contains(link.args[0]))) return null;
            combining = op;
        }
        return combining;
    }

    static boolean isOrderFree(Op op, Type type) {
        return switch (op) {
            case MIN, MAX -> true;
            case ADD, SUB, MUL, AND, OR, XOR -> type.isInteger();
            default -> false;
        };
    }

    @Override
    public List<Value> variables() {
        return List.of(variable);
    }

    /** Tells whether counting the initial value twice does no harm, so that every lane can start with it. */
    private boolean isIdempotent() {
        return op == Op.MIN || op == Op.MAX || op == Op.AND || op == Op.OR;
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        Lanes neutral = strips.constant(variable.type.kind, op == Op.MUL ? 1 : 0);
        return List.of(strips.spread(isIdempotent() ? Lanes.uniform(scalars.get(0)) : neutral));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(variable, state.get(0));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        return List.of(trip.strips.select(active, next.get(0), state.get(0)));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Value all = strips.reduce(op, state.get(0));
        return List.of(isIdempotent() ? all : strips.b.op(op, scalars.get(0), all));
    }
}
