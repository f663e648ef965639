package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Variables of the loop that depend on earlier iterations in a way that lanes can share out. Between vector loops they
 * are scalars; each vector loop turns them into a state of its own, and back.
 */
interface Recurrence {
    /** Parameters of the loop's header. */
    List<Value> variables();

    /** The state before the first trip. */
    List<Lanes> start(Strips strips, List<Value> scalars, ClosedForms invariants);

    /** Binds the variables for a trip. */
    void enter(Widener widener, List<Lanes> state);

    /** The state after a trip. {@code next} has what the trip made of the variables, and {@code active} its lanes. */
    List<Lanes> advance(Trip trip, List<Lanes> state, List<Lanes> next, Outcome outcome, Lanes active);

    /** The variables after the last trip. */
    List<Value> finish(Strips strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants);

    /** If it needs to know which lanes updated it, where they do. The trip's outcome then has an entry for the site. */
    default @Nullable Site site() {
        return null;
    }

    /** The values that that entry carries. */
    default List<Value> carriedFromSite() {
        return List.of();
    }

    /** Whether it takes the place of a value or instruction, which then needs no vector form. */
    default boolean absorbs(Value value) {
        return false;
    }

    /** Tells whether it makes lanes run a block in iterations where Java does not. */
    default boolean overruns(Block block) {
        return false;
    }

    /** Its last chance to abandon the trip. */
    default void check(Trip trip, List<Lanes> state, Outcome outcome, Lanes active) {}
}
