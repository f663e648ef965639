package dev.culebra.vector.recurrence;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.Slice;
import java.util.ArrayList;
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
 * Recognises what a loop does with each value that one iteration hands to the next, apart from induction variables. It
 * tries the kinds of {@link Recurrence} from the cheapest to the most general, which are the {@link Scan} and last the {@link SerialChain}.
 */
public final class RecurrenceFinder {
    /** Each load is compared with each store, so only this many stores are looked at. */
    private static final int MAX_STORES = 64;

    /** Cycles are looked for among this many values. In a loop with more, one is an obstacle. */
    private static final int MAX_CYCLE = 16;

    private final LoopBody body;
    private final ShapeAnalysis shapes;
    private final HoistedTests tests;
    private final NeededValues needed;
    private final boolean fastMath;

    private final List<Recurrence> found = new ArrayList<>();
    private final Map<Value, Chain> chains = new LinkedHashMap<>();
    /** This holds the recurrences that can give their value at the start of a trip, by that value. */
    private final Map<Value, Recurrence> early = new HashMap<>();
    /** This holds those that do, each after all whose values it needs. */
    private final List<Recurrence> ahead = new ArrayList<>();

    private final Set<Value> underWay = new HashSet<>();
    private final Set<Value> computedAhead = new LinkedHashSet<>();
    private final Map<Value, Value> feedingStores = new HashMap<>();

    private RecurrenceFinder(
            LoopBody body, ShapeAnalysis shapes, HoistedTests tests, NeededValues needed, boolean fastMath) {
        this.body = body;
        this.shapes = shapes;
        this.tests = tests;
        this.needed = needed;
        this.fastMath = fastMath;
    }

    /** Without {@code fastMath}, the result reorders a floating-point sum only if there is no other way. */
    public static Recurrences find(
            LoopBody body, ShapeAnalysis shapes, HoistedTests tests, NeededValues needed, boolean fastMath)
            throws Obstacle {
        return new RecurrenceFinder(body, shapes, tests, needed, fastMath).find();
    }

    private Recurrences find() throws Obstacle {
        List<Value> stores = new ArrayList<>();
        for (Value value : body.values) {
            if (value.op == Op.STORE && !body.privateArrays.holds(value)) stores.add(value);
        }
        for (Value value : body.values) {
            Carried carried = needed.isNeeded(value) ? asCarried(value, stores) : null;
            if (carried != null) chains.put(value, new Chain(carried, body, needed));
        }
        findCycles();
        recogniseChains();
        orderLookahead();
        for (Value store : stores) {
            Recurrence tally = MemoryReduction.of(store, shapes, needed);
            if (tally == null && shapes.phase != null) tally = WordUpdate.of(store, body, shapes, needed);
            if (tally != null) found.add(tally);
        }
        PartialSums sums = PartialSums.of(body, shapes);
        if (sums != null) found.add(sums);
        return new Recurrences(found, ahead, computedAhead, feedingStores);
    }

    private void recogniseChains() throws Obstacle {
        List<Chain> others = new ArrayList<>();
        List<Assignment> assignments = new ArrayList<>();
        for (Chain chain : chains.values()) {
            if (early.containsKey(chain.variable())) continue;
            Recurrence recurrence = asSimple(chain);
            if (recurrence != null) found.add(recurrence);
            else others.add(chain);
            Assignment assignment = recurrence == null && body.isVariable(chain.variable())
                    ? Assignment.of(chain.variable(), body, needed)
                    : null;
            if (assignment != null) assignments.add(assignment);
        }
        List<Recurrence> selections =
                assignments.isEmpty() ? List.of() : SelectionFinder.find(assignments, body, shapes, needed);
        for (Recurrence selection : selections) {
            found.add(selection);
            for (Value variable : selection.variables()) others.remove(chains.get(variable));
        }
        for (Chain chain : others) addScan(chain);
    }

    private void orderLookahead() throws Obstacle {
        for (Chain chain : chains.values()) {
            Recurrence recurrence = early.get(chain.variable());
            boolean mayWait = recurrence instanceof SerialTail
                    || (recurrence instanceof PreviousValue previous && isKnownInTime(previous));
            if (recurrence != null && !mayWait) putAhead(chain.variable(), chain.variable());
        }
    }

    private @Nullable Carried asCarried(Value value, List<Value> stores) {
        if (body.isVariable(value)) return InductionVariable.of(value) == null ? Carried.variable(value, body) : null;
        Carried carried = stores.size() > MAX_STORES ? null : Carried.throughMemory(value, stores, body, shapes);
        if (carried != null) feedingStores.put(value, Objects.requireNonNull(carried.store()));
        return carried;
    }

    /** Recognises the kinds that need nothing computed ahead, or may not. */
    private @Nullable Recurrence asSimple(Chain chain) {
        Recurrence recurrence = fastMath ? null : OrderedSum.of(chain, body);
        if (recurrence == null) recurrence = Reduction.of(chain);
        if (recurrence == null) recurrence = HornerSum.of(chain, shapes);
        if (recurrence == null) recurrence = ModularSum.of(chain, body, needed);
        if (recurrence != null) return recurrence;
        PreviousValue previous = PreviousValue.of(chain);
        if (previous != null) {
            early.put(chain.variable(), previous);
            return previous;
        }
        Cursor cursor = Cursor.of(chain, body, shapes, needed);
        return cursor == null ? null : Compression.of(cursor, body);
    }

    private void addScan(Chain chain) throws Obstacle {
        Cursor cursor = Cursor.of(chain, body, shapes, needed);
        Recurrence scan = cursor != null ? new Expansion(cursor) : Scan.of(chain, shapes);
        if (scan == null) {
            addSerial(List.of(chain.carried));
            return;
        }
        found.add(scan);
        early.put(chain.variable(), scan);
    }

    /** Finds the values that need each other from the iteration before, as the two of a Fibonacci sequence do. */
    private void findCycles() throws Obstacle {
        List<Carried> read = new ArrayList<>();
        for (Chain chain : chains.values()) if (!chain.readers.isEmpty()) read.add(chain.carried);
        if (read.size() < 2 || read.size() > MAX_CYCLE) return;
        boolean[][] needs = new boolean[read.size()][read.size()];
        for (int i = 0; i < needs.length; i++) {
            Set<Value> sources = body.sourcesOf(read.get(i).nexts());
            for (int j = 0; j < needs.length; j++)
                needs[i][j] = i == j || sources.contains(read.get(j).value());
        }
        for (int via = 0; via < needs.length; via++) {
            for (boolean[] row : needs) for (int j = 0; j < row.length; j++) row[j] |= row[via] && needs[via][j];
        }
        for (int i = 0; i < needs.length; i++) {
            List<Carried> cycle = new ArrayList<>();
            for (int j = 0; j < needs.length; j++) if (needs[i][j] && needs[j][i]) cycle.add(read.get(j));
            if (cycle.size() > 1 && cycle.get(0).value() == read.get(i).value()) addSerial(cycle);
        }
    }

    private void addSerial(List<Carried> cycle) throws Obstacle {
        Obstacle obstacle = dependence(cycle.get(0).value());
        Recurrence serial = SerialTail.of(cycle, body, needed, obstacle);
        if (serial == null) serial = SerialChain.of(cycle, body, obstacle);
        if (serial == null) throw obstacle;
        found.add(serial);
        for (Carried carried : cycle) early.put(carried.value(), serial);
    }

    /** Has a carried value found at the start of a trip, after those that it needs. A cycle is blamed on {@code wanted}. */
    private void putAhead(Value variable, Value wanted) throws Obstacle {
        Recurrence recurrence = early.get(variable);
        if (ahead.contains(recurrence)) return;
        if (recurrence == null || !underWay.add(variable)) throw dependence(wanted);
        Slice slice = new Slice(body, shapes, tests, chains.keySet());
        boolean mayRunAhead = recurrence instanceof SerialChain serial
                ? serial.addInputs(slice)
                : StepEmitter.addInputs(Objects.requireNonNull(chains.get(variable)), slice);
        if (!mayRunAhead) throw dependence(wanted);
        for (Value input : slice.carriedInputs) putAhead(input, wanted);
        computedAhead.addAll(slice.values);
        ahead.add(recurrence);
    }

    /** Tells whether each iteration computes the source before it uses the previous one, so that no slice is needed. */
    private boolean isKnownInTime(PreviousValue previous) {
        Value origin = previous.source();
        for (int hops = 0; chains.containsKey(origin); hops++) {
            if (hops == chains.size() || !(early.get(origin) instanceof PreviousValue earlier)) return false;
            origin = earlier.source();
        }
        if (shapes.of(origin).isClosed() || body.isVariable(origin)) return true;
        if (origin.block.loop() != body.loop) return false;
        for (Value user : needed.users(previous.carried().value())) {
            boolean isLater = user.block == origin.block
                    ? user.op != Op.PARAM && user.id > origin.id
                    : origin.block.dominates(user.block);
            if (!isLater && !(body.isVariable(user) && early.get(user) instanceof PreviousValue)) return false;
        }
        return true;
    }

    private Obstacle dependence(Value variable) {
        Value store = feedingStores.get(variable);
        if (store != null) return new Obstacle("an iteration may use or overwrite what an earlier one stores", store);
        Value user = needed.users(variable).isEmpty()
                ? variable
                : needed.users(variable).get(0);
        for (Value other : needed.users(variable)) if (other.op != Op.PARAM) user = other;
        return new Obstacle("an iteration needs a value from the one before", user);
    }
}
