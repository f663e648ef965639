package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Slice;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.StackBuffer;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Variables whose update has no shortcut, such as a filter's or a xorshift generator's. A trip computes their inputs in
 * lanes, takes the steps one by one, and hands the values back to the lanes through the stack. This distributes the loop
 * within each trip, so the core works on the rest while the next trip's steps wait for each other.
 */
final class SerialChain implements Recurrence {
    private static final int MAX_LINKS = 24;

    private final List<Carried> carried;
    /** This lists the arithmetic between the variables and their next values, in order. */
    private final List<Value> links = new ArrayList<>();
    /** This holds the operands of the links that do not depend on the variables. */
    private final Set<Value> inputs = new LinkedHashSet<>();

    private final Obstacle obstacle;
    private int latency;

    private SerialChain(List<Carried> carried, Obstacle obstacle) {
        this.carried = carried;
        this.obstacle = obstacle;
    }

    /** Gives null unless plain arithmetic, with no branch, leads from some variables to their next values. */
    static @Nullable SerialChain of(List<Carried> carried, LoopBody body, Obstacle obstacle) {
        SerialChain chain = new SerialChain(carried, obstacle);
        Set<Value> feeding = new HashSet<>();
        Map<Value, Integer> depths = new HashMap<>();
        for (Carried each : carried) {
            if (each.nexts().size() > 1 || each.isNarrowed()) return null;
            depths.put(each.value(), 0);
            feeding.addAll(each.sources(body));
        }
        for (Value value : body.values) {
            if (!feeding.contains(value) || depths.containsKey(value) || body.isVariable(value)) continue;
            int depth = -1;
            for (Value operand : body.operands(value)) depth = Math.max(depth, depths.getOrDefault(operand, -1));
            // A parameter of an inner loop may depend on a value that comes later.
            if (value.block.loop() != body.loop) return null;
            if (depth < 0) continue;
            if (!value.op.isLanewise() || !value.isSpeculatable() || chain.links.size() == MAX_LINKS) return null;
            depths.put(value, depth + latency(value));
            chain.links.add(value);
            chain.latency = Math.max(chain.latency, depth + latency(value));
        }
        for (Value link : chain.links) Collections.addAll(chain.inputs, link.args);
        for (Carried each : carried) chain.inputs.addAll(each.nexts());
        chain.inputs.removeAll(depths.keySet());
        return chain;
    }

    private static int latency(Value link) {
        return switch (link.op) {
            case DIV, REM, SQRT -> 14;
            case MUL, MUL_HIGH, MUL_HIGH_UNSIGNED -> 3;
            default -> link.type.isFloat() ? 3 : 1;
        };
    }

    /** Adds its inputs to a slice, and tells whether they can run ahead. */
    boolean addInputs(Slice slice) {
        for (Value input : inputs) if (!slice.add(input)) return false;
        return true;
    }

    @Override
    public List<Value> variables() {
        List<Value> variables = new ArrayList<>();
        for (Carried each : carried) variables.addAll(each.variables());
        return variables;
    }

    @Override
    public boolean absorbs(Value value) {
        for (Carried each : carried) if (each.value() == value) return value.op == Op.LOAD;
        return false;
    }

    @Override
    public Wait waits() {
        return new Wait(latency, obstacle);
    }

    @Override
    public int instructions(int lanes) {
        return lanes * (links.size() + carried.size());
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        List<Lanes> state = new ArrayList<>();
        int next = 0;
        for (Carried each : carried) {
            state.add(Lanes.uniform(each.initial(strips.b, scalars.subList(next, scalars.size()), first)));
            next += each.variables().size();
        }
        return state;
    }

    @Override
    public List<Lanes> lookAhead(VectorIteration trip, List<Lanes> state, Lookahead ahead, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Map<Value, Value> scalars = new HashMap<>();
        Map<Value, StackBuffer> incoming = new LinkedHashMap<>();
        for (Value input : inputs) {
            Lanes lanes = ahead.valueOf(input);
            if (lanes.isUniform()) scalars.put(input, lanes.first());
            else incoming.put(input, StackBuffer.of(strips, lanes));
        }
        // Each variable's history has its value before each lane, and after the last.
        StackBuffer[] histories = new StackBuffer[carried.size()];
        Value[] current = StripBuilder.flatten(state);
        for (int v = 0; v < current.length; v++) {
            histories[v] = new StackBuffer(b, current[v].type.kind, strips.iterations() + 1);
            histories[v].set(b.i32(0), current[v]);
        }
        for (int k = 0; k < strips.iterations(); k++) {
            for (Map.Entry<Value, StackBuffer> each : incoming.entrySet())
                scalars.put(each.getKey(), each.getValue().get(b.i32(k)));
            current = step(b, current, scalars);
            for (int v = 0; v < current.length; v++) histories[v].set(b.i32(k + 1), current[v]);
        }
        List<Lanes> after = new ArrayList<>();
        for (int v = 0; v < current.length; v++) {
            Value next = carried.get(v).nexts().get(0);
            trip.values.bind(carried.get(v).value(), histories[v].read(strips, 0));
            if (links.contains(next)) trip.values.bindAhead(next, histories[v].read(strips, 1));
            after.add(Lanes.uniform(active.isTrue() ? current[v] : histories[v].get(strips.count(active.first()))));
        }
        return after;
    }

    private Value[] step(Builder b, Value[] current, Map<Value, Value> scalars) {
        for (int v = 0; v < current.length; v++) scalars.put(carried.get(v).value(), current[v]);
        for (Value link : links) {
            Value[] args = new Value[link.args.length];
            for (int k = 0; k < args.length; k++) args[k] = Objects.requireNonNull(scalars.get(link.args[k]));
            scalars.put(link, b.emit(link.op, link.type, args));
        }
        Value[] next = new Value[current.length];
        for (int v = 0; v < next.length; v++)
            next[v] = Objects.requireNonNull(scalars.get(carried.get(v).nexts().get(0)));
        return next;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        List<Value> variables = new ArrayList<>();
        for (int v = 0; v < state.size(); v++)
            if (carried.get(v).store() == null) variables.add(state.get(v).first());
        return variables;
    }
}
