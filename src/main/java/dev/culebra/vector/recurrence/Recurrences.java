package dev.culebra.vector.recurrence;

import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.StripBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All the recurrences of one loop.
 *
 * @param ahead those that find their values at the start of a trip, in the order in which they must
 * @param computedAhead the values of the iteration that those need
 * @param feedingStores for each load that a recurrence takes from the iteration before, the store that it would read
 */
public record Recurrences(
        List<Recurrence> all, List<Recurrence> ahead, Set<Value> computedAhead, Map<Value, Value> feedingStores) {
    /** Gives the recurrence that takes the place of a value or an instruction, if one does. */
    public @Nullable Recurrence ownerOf(Value value) {
        for (Recurrence recurrence : all) if (recurrence.absorbs(value)) return recurrence;
        return null;
    }

    /** Gives the variables of each in turn. */
    public List<Value> variables() {
        List<Value> variables = new ArrayList<>();
        for (Recurrence recurrence : all) variables.addAll(recurrence.variables());
        return variables;
    }

    /** Gives an addition of the first floating-point sum whose order they change, if any. */
    public @Nullable Value reorderedSum() {
        for (Recurrence recurrence : all) if (recurrence.reorderedSum() != null) return recurrence.reorderedSum();
        return null;
    }

    /** Does {@link Recurrence#prepare} for all. */
    public List<Value> prepare(StripBuilder strips, List<Value> initial, ClosedForms invariants) {
        List<List<Value>> own = split(initial);
        List<Value> passed = new ArrayList<>();
        for (int r = 0; r < all.size(); r++) passed.addAll(all.get(r).prepare(strips, own.get(r), invariants));
        return passed;
    }

    /** Does {@link Recurrence#restore} for all. */
    public List<Value> restore(StripBuilder strips, List<Value> initial, List<Value> passed, ClosedForms invariants) {
        List<List<Value>> ownInitial = split(initial);
        List<List<Value>> ownPassed = split(passed);
        List<Value> restored = new ArrayList<>();
        for (int r = 0; r < all.size(); r++)
            restored.addAll(all.get(r).restore(strips, ownInitial.get(r), ownPassed.get(r), invariants));
        return restored;
    }

    /** Divides the values of all {@link #variables} among the recurrences. */
    public List<List<Value>> split(List<Value> values) {
        List<List<Value>> parts = new ArrayList<>();
        int next = 0;
        for (Recurrence recurrence : all) {
            parts.add(values.subList(next, next + recurrence.variables().size()));
            next += recurrence.variables().size();
        }
        return parts;
    }

    /** Tells whether one of them does the work of a load or a check in the fast loop. */
    public boolean replacesInFastLoop(Value value) {
        for (Recurrence recurrence : ahead) if (recurrence.replacesInFastLoop(value)) return true;
        return false;
    }

    /** Tells whether an instruction is a step of a floating-point sum that is reordered. */
    public boolean reorder(Value value) {
        for (Recurrence recurrence : all) {
            if (recurrence instanceof Reduction sum && sum.passesThrough(value)) return sum.reorderedSum() != null;
        }
        return false;
    }

    /** Tells whether a value is on the chain of a {@link Reduction}. */
    public boolean reduceThrough(Value value) {
        for (Recurrence recurrence : all) {
            if (recurrence instanceof Reduction reduction && reduction.passesThrough(value)) return true;
        }
        return false;
    }

    public boolean takeStepsInOrder() {
        for (Recurrence recurrence : all) if (recurrence.waits() != null) return true;
        return false;
    }

    public boolean takeLanesInAnyOrder() {
        for (Recurrence recurrence : all) if (!recurrence.takesLanesInAnyOrder()) return false;
        return true;
    }

    /** Gives an addition of the first {@link OrderedSum}, if there is one. */
    public @Nullable Value orderedSum() {
        for (Recurrence recurrence : all) if (recurrence instanceof OrderedSum sum) return sum.addition();
        return null;
    }

    public boolean cutFastTrips() {
        for (Recurrence recurrence : ahead) if (recurrence.cutsFastTrips()) return true;
        return false;
    }

    public boolean needScalarStart() {
        for (Recurrence recurrence : all) if (recurrence.needsScalarStart()) return true;
        return false;
    }

    /** Gives the longest {@link Recurrence#period}, which is a multiple of the others. */
    public int period() {
        int period = 1;
        for (Recurrence recurrence : all) period = Math.max(period, recurrence.period());
        return period;
    }
}
