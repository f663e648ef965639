package dev.culebra.vector.plan;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Access;
import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.analysis.ValueMap;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.recurrence.Compression;
import dev.culebra.vector.recurrence.MemoryReduction;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.Recurrences;
import dev.culebra.vector.recurrence.WordUpdate;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memory that an iteration touches. A trip does all its loads first and then its stores, group by group; this class
 * shows that the new order gives the old result, or lists the pairs of accesses that must be tested before the loop.
 */
public final class Dependences {
    /** A vector has at least this many lanes. */
    public static final int MIN_LANES = 4;

    static final int MAX_ITERATIONS = StripBuilder.MAX_ITERATIONS;

    private static final int MAX_GROUPS = 64;
    private static final int MAX_HAZARDS = 400;

    /**
     * An access that vector code does before a store, for the whole trip.
     *
     * @param followsStore whether within one iteration Java may have done the store first
     */
    public record Hazard(Value access, Value store, boolean followsStore) {}

    /**
     * A load that stays ahead of a compressing store in the same array, as in {@code if (keep(a[i])) a[n++] = a[i]}.
     *
     * @param slack how far beyond the load's first index the store's may be
     */
    public record Race(Value load, Value store, Compression compression, int slack) {}

    public final List<Race> races = new ArrayList<>();
    public final List<StoreGroup> groups = new ArrayList<>();
    public final List<Hazard> hazards = new ArrayList<>();
    private final ShapeAnalysis shapes;
    private final ValueMap<StoreGroup> places;
    /** No trip may hold more iterations than this. */
    int maxIterations = Integer.MAX_VALUE;

    Dependences(LoopBody body, ShapeAnalysis shapes, NeededValues needed, Recurrences recurrences) throws Obstacle {
        this.shapes = shapes;
        places = new ValueMap<>(body);
        List<Value> loads = new ArrayList<>();
        for (Value value : body.values) {
            if (!needed.isNeeded(value) || !value.isAccess()) continue;
            if (body.privateArrays.holds(value)) continue;
            if (!shapes.operand(value, 0).isUniform()) throw new Obstacle("iterations use different arrays", value);
            if (value.op == Op.LOAD) {
                Recurrence owner = recurrences.ownerOf(value);
                if (!(owner instanceof MemoryReduction || owner instanceof WordUpdate)) loads.add(value);
                continue;
            }
            if (value.block.loop() != body.loop) throw new Obstacle("a loop inside it stores", value);
            if (!shapes.of(value.memory()).isInvariant())
                throw new Obstacle("it chooses the array that it stores to", value);
            places.put(value, groupFor(value, recurrences));
        }
        for (StoreGroup group : groups) {
            for (Value load : loads) {
                if (recurrences.feedingStores().get(load) != group.store) orderLoad(load, group, recurrences);
                // A load that is not made in its place cannot see what its own iteration has stored.
                boolean isMoved = recurrences.computedAhead().contains(load) || recurrences.ownerOf(load) != null;
                if (isMoved && groupReadBy(load) != null) throw dependence(group.store);
            }
            for (StoreGroup earlier : groups.subList(0, groups.indexOf(group))) {
                boolean commute = recurrences.ownerOf(earlier.store) instanceof WordUpdate one
                        && recurrences.ownerOf(group.store) instanceof WordUpdate other
                        && one.keepsToBitWith(other);
                if (!commute) order(earlier.store, group.store, true);
            }
        }
    }

    public StoreGroup groupOf(Value store) {
        return places.get(store);
    }

    /** Gives the group that stores just where a load reads, if the iteration may have made that store already. */
    public @Nullable StoreGroup groupReadBy(Value load) {
        return places.find(load);
    }

    /**
     * Lists the groups, in order of address, that with this one fill all the memory that the loop moves over, as {@code
     * rgb[3*i]} to {@code rgb[3*i + 2]} do, or {@code a[n - i]} alone. It is empty if there are gaps.
     */
    public List<StoreGroup> anyRecordAround(StoreGroup group) {
        if (group.indexing != StoreGroup.Indexing.STRIDED) return List.of();
        int size = Math.abs(AccessForms.recordSize(
                group.store.access(), shapes.of(group.index()).stride()));
        List<StoreGroup> record = new ArrayList<>();
        for (int offset = 1 - size; offset < size; offset++) {
            StoreGroup field = neighbour(group, offset);
            if (field != null) record.add(field);
            else record.clear();
            if (record.size() == size) return canStoreAtOnce(record) ? record : List.of();
        }
        return List.of();
    }

    /** Does the same for a record of a few fields. */
    public List<StoreGroup> recordAround(StoreGroup group) {
        List<StoreGroup> record = anyRecordAround(group);
        return record.size() <= AccessForms.MAX_SHUFFLED_STRIDE ? record : List.of();
    }

    private @Nullable StoreGroup neighbour(StoreGroup group, int elements) {
        Element element = group.store.access().element();
        for (StoreGroup other : groups) {
            if (other.indexing != group.indexing
                    || other.memory() != group.memory()
                    || other.store.access().element() != element) continue;
            if (Aliases.liesAfter(group.store, other.store, (long) elements * element.bytes)) return other;
        }
        return null;
    }

    /**
     * Tells whether some groups can be stored together: no other that may share their memory has its turn between
     * theirs.
     */
    private boolean canStoreAtOnce(List<StoreGroup> record) {
        int seen = 0;
        for (StoreGroup group : groups) {
            boolean isBetween = seen > 0 && seen < record.size();
            if (record.contains(group)) seen++;
            else if (isBetween && Aliases.mayShareMemory(group.store, record.get(0).store)) return false;
        }
        return true;
    }

    private StoreGroup groupFor(Value store, Recurrences recurrences) throws Obstacle {
        StoreGroup.Indexing indexing =
                shapes.of(store.index()).isClosed() ? StoreGroup.Indexing.STRIDED : StoreGroup.Indexing.SCATTERED;
        Recurrence owner = recurrences.ownerOf(store);
        if (owner != null) indexing = StoreGroup.Indexing.OWNED;
        for (StoreGroup group : groups) {
            boolean isAlike = group.indexing == indexing && recurrences.ownerOf(group.store) == owner;
            if (isAlike && Aliases.areSamePlace(group.store, store)) return group;
        }
        if (groups.size() == MAX_GROUPS) throw new Obstacle("it stores to more than " + MAX_GROUPS + " places");
        int turn = 0;
        while (turn < groups.size() && !overwritesLater(groups.get(turn).store, store)) turn++;
        groups.add(turn, new StoreGroup(indexing, store));
        return groups.get(turn);
    }

    /** Tells whether a store writes where another did a few iterations earlier, so that the other must have its turn first. */
    private boolean overwritesLater(Value store, Value other) {
        Long distance =
                store.memory() == other.memory() && moveTogether(store, other) ? Aliases.distance(other, store) : null;
        return distance != null && iterationsClear(distance, store, other, false) < MAX_ITERATIONS;
    }

    private void orderLoad(Value load, StoreGroup group, Recurrences recurrences) throws Obstacle {
        boolean isOwn = group.indexing == StoreGroup.Indexing.STRIDED
                && Math.abs(byteStride(group.store)) >= load.access().element().bytes;
        boolean followsStore = mayPrecede(group.store, load);
        if (recurrences.ownerOf(group.store) instanceof Compression compression && mayOutrun(load, group.store)) {
            races.add(new Race(load, group.store, compression, followsStore ? -1 : slackOf(load, compression)));
            return;
        }
        if (!isOwn || !Aliases.areSamePlace(load, group.store)) order(load, group.store, followsStore);
        else if (followsStore) places.put(load, group);
    }

    /** Tells whether a load goes up through what may be a store's array, by at least one element in each iteration. */
    private boolean mayOutrun(Value load, Value store) {
        Shape index = shapes.of(load.index());
        return AccessForms.isArrayLoad(load)
                && Aliases.mayShareMemory(load, store)
                && Aliases.areLikeArrays(load, store)
                && store.access()
                        .sameAs(Access.indexed(
                                store.access().element(), store.access().region()))
                && shapes.of(load.memory()).isInvariant()
                && index.isClosed()
                && index.stride() > 0
                && index.stride() <= MAX_ITERATIONS;
    }

    /** A cursor that only copies the element after the load's may be level with that, since the copy then changes nothing. */
    private static int slackOf(Value load, Compression compression) {
        Value copied = compression.onlyValue();
        boolean isNext = copied != null
                && copied.op == Op.LOAD
                && copied.memory() == load.memory()
                && copied.access().sameAs(load.access());
        return copied != null
                        && isNext
                        && Aliases.liesAfter(load, copied, load.access().scale())
                ? 1
                : 0;
    }

    private static boolean mayPrecede(Value first, Value second) {
        return first.block == second.block ? first.id < second.id : first.block.id() < second.block.id();
    }

    private void order(Value access, Value store, boolean followsStore) throws Obstacle {
        if (!Aliases.mayShareMemory(access, store)) return;
        boolean isSameMemory = access.memory() == store.memory();
        Long distance = moveTogether(access, store) ? Aliases.distance(store, access) : null;
        if (distance != null && (isSameMemory || Aliases.areLikeArrays(access, store))) {
            int clear = iterationsClear(distance, access, store, followsStore);
            if (clear >= MAX_ITERATIONS) return;
            if (isSameMemory) {
                maxIterations = Math.min(maxIterations, clear);
                if (clear < MIN_LANES) throw dependence(store);
                return;
            }
        }
        boolean areClosed =
                shapes.of(access.index()).isClosed() && shapes.of(store.index()).isClosed();
        if (!areClosed && (isSameMemory || access.access().region() == Region.PRIVATE)) throw dependence(store);
        if (!shapes.of(access.memory()).isInvariant())
            throw new Obstacle("it chooses among arrays that it may write", access);
        if (hazards.size() == MAX_HAZARDS)
            throw new Obstacle("more than " + MAX_HAZARDS + " pairs of accesses may overlap");
        hazards.add(new Hazard(access, store, followsStore));
    }

    private static Obstacle dependence(Value store) {
        return new Obstacle("an iteration may use or overwrite what an earlier one stores", store);
    }

    /** Tells whether two accesses keep their distance from one iteration to the next. */
    public boolean moveTogether(Value x, Value y) {
        Shape first = shapes.of(x.index());
        Shape second = shapes.of(y.index());
        return first.isClosed()
                && second.isClosed()
                && first.stride() == second.stride()
                && first.stride() == (int) first.stride()
                && x.index().type == y.index().type
                && x.access().scale() == y.access().scale();
    }

    public long byteStride(Value access) {
        return shapes.of(access.index()).stride() * access.access().scale();
    }

    /**
     * Gives how many iterations in a row can run before the access touches what the store wrote in the first of them.
     */
    private int iterationsClear(long distance, Value access, Value store, boolean followsStore) {
        for (int later = followsStore ? 0 : 1; later < MAX_ITERATIONS; later++) {
            long gap = distance + later * byteStride(access);
            if (gap > -access.access().element().bytes && gap < store.access().element().bytes) return later;
        }
        return MAX_ITERATIONS;
    }
}
