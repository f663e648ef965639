package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Variables of the loop that depend on earlier iterations in a way that lanes can share out. Between vector loops they
 * are usually scalars; each vector loop turns them into a state of its own, and back.
 */
public interface Recurrence {
    /**
     * Steps that vector code takes one by one.
     *
     * @param cycles how long each must wait for the one before
     * @param block an iteration takes a step if it runs this
     * @param obstacle what to report if that leaves nothing to gain
     */
    record Wait(int cycles, Block block, Obstacle obstacle) {}

    /** Lists the parameters of the loop's header that it computes. */
    List<Value> variables();

    /** Emits what must come before all of a loop's vector loops. Gives what those pass on in place of the variables. */
    default List<Value> prepare(StripBuilder strips, List<Value> initial, ClosedForms invariants) {
        return initial;
    }

    /** Undoes {@link #prepare}, and gives the variables for the scalar loop. */
    default List<Value> restore(StripBuilder strips, List<Value> initial, List<Value> passed, ClosedForms invariants) {
        return passed;
    }

    /** Emits the state before the first trip, whose closed values {@code first} has. */
    List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first);

    /** Binds the variables for a trip. */
    default void enter(VectorIteration trip, List<Lanes> state) {}

    /**
     * Binds the variables from values that are computed ahead, if it is among {@link Recurrences#ahead}. Gives the state
     * after the trip, in place of {@link #advance}.
     */
    default List<Lanes> lookAhead(VectorIteration trip, List<Lanes> state, Lookahead ahead, Lanes active) {
        return state;
    }

    /**
     * Emits the state after a trip. {@code next} has what the trip made of the variables, and {@code active} its lanes.
     */
    default List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        return state;
    }

    /** Emits the variables as they are after the last trip. */
    List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants);

    /**
     * Gives the point at which lanes update it, if it needs to know which did. The trip's effects then have an entry
     * for that point.
     */
    default @Nullable UpdatePoint site() {
        return null;
    }

    /** Lists the values that the entry for its {@link #site} carries. */
    default List<Value> carriedFromSite() {
        return List.of();
    }

    /** Tells whether it takes the place of a value or instruction, which then needs no vector form. */
    default boolean absorbs(Value value) {
        return false;
    }

    /** Gives the value that it wants a trip's effects to note, for a store that it has absorbed. */
    default Value storedBy(Value store) {
        return store.data();
    }

    /** Gives an addition of the floating-point sum whose order it changes, if any. Only {@code fastMath} allows that. */
    default @Nullable Value reorderedSum() {
        return null;
    }

    /** Tells whether it does not care which lane has which of a trip's iterations. */
    default boolean takesLanesInAnyOrder() {
        return false;
    }

    /** Tells whether it makes lanes run a block in iterations where Java does not. */
    default boolean overruns(Block block) {
        return false;
    }

    /** Narrows the iterations that vector code may run. {@code initial} has the first value of each of the loop's variables. */
    default void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {}

    /** Tells whether {@link #narrow} is likely to refuse the first values, but not those of a few iterations later. */
    default boolean needsScalarStart() {
        return false;
    }

    /** Gives roughly how many instructions a strip spends on it, beyond those of the iteration. */
    default int instructions(int lanes) {
        return carriedFromSite().size();
    }

    /** Gives null unless it takes its steps one by one. */
    default @Nullable Wait waits() {
        return null;
    }

    /** Gives the width of the widest lanes that it computes with, beyond those of the iteration. */
    default int laneBits() {
        return Integer.SIZE;
    }

    /** Gives how much longer than for a plain reduction it takes to start and finish a vector loop. */
    default int cyclesToStart() {
        return 0;
    }

    /** Tells whether it has work to do once in each trip, and keeps no vectors from one to the next. */
    default boolean prefersLongTrips() {
        return false;
    }

    /** Tells whether, in the fast loop, {@link #lookAhead} does the work of a load or a check. */
    default boolean replacesInFastLoop(Value value) {
        return false;
    }

    /** Tells whether it may leave a trip of the fast loop to the masked loop. */
    default boolean cutsFastTrips() {
        return false;
    }

    /**
     * Gives the number of iterations after which its state comes round to the same lanes again. The fast loop starts at a
     * multiple of that, and is best just that wide.
     */
    default int period() {
        return 1;
    }

    /** Gives up a trip of the fast loop at its start, unless the tests that it has absorbed will pass whatever lanes do. */
    default void checkEarly(VectorIteration trip, List<Lanes> state) {}

    /** Makes the tests that it has absorbed, at the last point where the trip can be abandoned. */
    default void check(VectorIteration trip, List<Lanes> state, MaskedEffects outcome, Lanes active) {}
}
