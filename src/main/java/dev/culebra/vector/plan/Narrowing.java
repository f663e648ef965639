package dev.culebra.vector.plan;

import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.narrow.NarrowCandidate;
import dev.culebra.vector.narrow.NarrowPlan;
import dev.culebra.vector.recurrence.Recurrence;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Offers a loop to {@link NarrowPlan}, if its trips are of the plain kind that narrow lanes can run. */
final class Narrowing {
    private Narrowing() {}

    /** Gives null unless the fast loop can run in narrow lanes, with at most so many iterations in a trip. */
    static @Nullable NarrowPlan of(LoopFacts facts, Target target, int mostPerTrip) {
        boolean isPlain = facts.shapes.phase == null && facts.dependences.races.isEmpty();
        if (!isPlain || mostPerTrip < target.vectorBits() / Byte.SIZE) return null;
        boolean hasNarrowElements = false;
        for (Value value : facts.body.values)
            hasNarrowElements |= value.isAccess() && value.access().element().bytes < Integer.BYTES;
        if (!hasNarrowElements || facts.shapes.phase != null) return null;
        List<Value> variables = facts.recurrences.variables();
        for (Value variable : variables) if (!facts.body.isVariable(variable)) return null;
        // What a recurrence carries through memory is hidden from the test of dependences.
        for (Recurrence recurrence : facts.recurrences.all())
            if (recurrence.variables().isEmpty()) return null;
        for (Value value : facts.body.values) {
            if (value.isAccess() && (facts.recurrences.ownerOf(value) != null || facts.body.privateArrays.holds(value)))
                return null;
        }
        if (!facts.recurrences.feedingStores().isEmpty()) return null;
        List<List<StoreGroup>> records = new ArrayList<>();
        for (StoreGroup group : facts.dependences.groups) {
            List<StoreGroup> record = facts.dependences.recordAround(group);
            if (record.isEmpty()) return null;
            if (!records.contains(record)) records.add(record);
        }
        return NarrowPlan.of(
                new NarrowCandidate(
                        facts.body,
                        facts.shapes,
                        facts.tests,
                        facts.needed,
                        variables,
                        records,
                        facts.speculation.guardedInFastLoop),
                target);
    }
}
