package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.LaneLoop;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Variables whose update has no shortcut, and that nothing else in the loop reads, as in a compensated sum. Lanes compute
 * the inputs, and the trip ends with one step for each lane that has come to the update.
 */
final class SerialTail implements Recurrence {
    private final List<Value> variables;
    private final SerialSteps steps;
    private final UpdatePoint site;
    private final Obstacle obstacle;

    private SerialTail(List<Value> variables, SerialSteps steps, UpdatePoint site, Obstacle obstacle) {
        this.variables = variables;
        this.steps = steps;
        this.site = site;
        this.obstacle = obstacle;
    }

    /** Gives null unless some variables are updated together by plain arithmetic, and otherwise unread. */
    static @Nullable SerialTail of(List<Carried> carried, LoopBody body, NeededValues needed, Obstacle obstacle) {
        List<Value> variables = new ArrayList<>();
        List<Value> nexts = new ArrayList<>();
        Set<Value> own = new HashSet<>();
        UpdatePoint site = null;
        for (Carried each : carried) {
            Assignment assignment = each.store() == null ? Assignment.of(each.value(), body, needed) : null;
            if (assignment == null || (site != null && !site.sameAs(assignment.site()))) return null;
            site = assignment.site();
            variables.add(each.value());
            nexts.add(assignment.fresh());
            own.addAll(assignment.chain());
        }
        SerialSteps steps = SerialSteps.of(variables, nexts, body);
        if (steps == null || site == null) return null;
        own.addAll(steps.links);
        for (Value value : own) if (!own.containsAll(needed.users(value))) return null;
        return own.contains(site.condition) ? null : new SerialTail(variables, steps, site, obstacle);
    }

    @Override
    public List<Value> variables() {
        return variables;
    }

    @Override
    public UpdatePoint site() {
        return site;
    }

    @Override
    public List<Value> carriedFromSite() {
        return steps.inputs;
    }

    @Override
    public Wait waits() {
        return new Wait(steps.latency, site.block, obstacle);
    }

    @Override
    public int instructions(int lanes) {
        return lanes * steps.links.size();
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        List<Lanes> state = new ArrayList<>();
        for (Value scalar : scalars) state.add(Lanes.uniform(scalar));
        return state;
    }

    /** What the iteration computes from the variables is never used, so any value will do. */
    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        for (int v = 0; v < variables.size(); v++) trip.values.bind(variables.get(v), state.get(v));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        MaskedEffects.Effect updated = outcome.entries.get(site);
        if (updated == null) return state;
        Lanes when = strips.and(active, updated.when());
        SerialSteps.Stepper stepper = steps.prepare(strips, updated.values());
        Value[] current = StripBuilder.flatten(state);
        if (when.isTrue()) {
            for (int k = 0; k < strips.iterations(); k++) current = stepper.step(current, b.i32(k));
        } else {
            LaneLoop lanes = new LaneLoop(strips, when, current);
            current = lanes.close(stepper.step(lanes.carried(), lanes.lane()));
        }
        return StripBuilder.regroup(state, current);
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(StripBuilder.flatten(state));
    }
}
