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
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Variables whose update has no shortcut, such as a filter's or a xorshift generator's. A trip computes their inputs in
 * lanes, takes the steps one by one, and hands the values back to the lanes through the stack. This distributes the loop
 * within each trip, so the core works on the rest while the next trip's steps wait for each other.
 */
final class SerialChain implements Recurrence {
    private final List<Carried> carried;
    private final SerialSteps steps;
    private final Wait wait;

    private SerialChain(List<Carried> carried, SerialSteps steps, Wait wait) {
        this.carried = carried;
        this.steps = steps;
        this.wait = wait;
    }

    /** Gives null unless every iteration updates some values by plain arithmetic. */
    static @Nullable SerialChain of(List<Carried> carried, LoopBody body, Obstacle obstacle) {
        List<Value> values = new ArrayList<>();
        List<Value> nexts = new ArrayList<>();
        for (Carried each : carried) {
            if (each.nexts().size() > 1 || each.isNarrowed()) return null;
            values.add(each.value());
            nexts.addAll(each.nexts());
        }
        SerialSteps steps = SerialSteps.of(values, nexts, body);
        return steps == null ? null : new SerialChain(carried, steps, new Wait(steps.latency, body.header, obstacle));
    }

    /** Adds its inputs to a slice, and tells whether they can run ahead. */
    boolean addInputs(Slice slice) {
        for (Value input : steps.inputs) if (!slice.add(input)) return false;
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
        return wait;
    }

    @Override
    public int instructions(int lanes) {
        return lanes * (steps.links.size() + carried.size());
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
        List<Lanes> inputs = new ArrayList<>();
        for (Value input : steps.inputs) inputs.add(ahead.valueOf(input));
        SerialSteps.Stepper stepper = steps.prepare(strips, inputs);
        // Each variable's history has its value before each lane, and after the last.
        StackBuffer[] histories = new StackBuffer[carried.size()];
        Value[] current = StripBuilder.flatten(state);
        for (int v = 0; v < current.length; v++) {
            histories[v] = new StackBuffer(b, current[v].type.kind, strips.iterations() + 1);
            histories[v].set(b.i32(0), current[v]);
        }
        for (int k = 0; k < strips.iterations(); k++) {
            current = stepper.step(current, b.i32(k));
            for (int v = 0; v < current.length; v++) histories[v].set(b.i32(k + 1), current[v]);
        }
        List<Lanes> after = new ArrayList<>();
        for (int v = 0; v < current.length; v++) {
            Value next = carried.get(v).nexts().get(0);
            trip.values.bind(carried.get(v).value(), histories[v].read(strips, b.i32(0)));
            if (steps.links.contains(next)) trip.values.bindAhead(next, histories[v].read(strips, b.i32(1)));
            after.add(Lanes.uniform(active.isTrue() ? current[v] : histories[v].get(strips.count(active.first()))));
        }
        return after;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        List<Value> variables = new ArrayList<>();
        for (int v = 0; v < state.size(); v++)
            if (carried.get(v).store() == null) variables.add(state.get(v).first());
        return variables;
    }
}
