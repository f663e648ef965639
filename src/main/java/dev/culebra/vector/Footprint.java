package dev.culebra.vector;

import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The memory that an iteration touches. A trip does all its loads first and then its stores, cell by cell; this class
 * shows that the new order gives the old result, or lists the pairs of accesses that must be tested before the loop.
 */
final class Footprint {
    private static final int MAX_CELLS = 64;
    private static final int MAX_HAZARDS = 400;

    /**
     * An access that vector code does before a store, for the whole trip.
     *
     * @param followsStore whether within one iteration Java may have done the store first
     */
    record Hazard(Value access, Value store, boolean followsStore) {}

    final List<Cell> cells = new ArrayList<>();
    final List<Hazard> hazards = new ArrayList<>();
    private final Shapes shapes;
    private final ValueMap<Cell> places;
    /** No trip may hold more iterations than this. */
    int maxIterations = Integer.MAX_VALUE;

    Footprint(Body body, Shapes shapes, Demand demand, List<Recurrence> recurrences) throws Obstacle {
        this.shapes = shapes;
        places = new ValueMap<>(body);
        List<Value> loads = new ArrayList<>();
        for (Value value : body.values) {
            if (!demand.isNeeded(value) || (!value.isAccess() && value.op != Op.SUM_ADD)) continue;
            if (body.scratch.holds(value)) continue;
            if (!shapes.operand(value, 0).isUniform()) throw new Obstacle("iterations use different arrays", value);
            if (value.op == Op.LOAD) {
                if (!(ownerOf(value, recurrences) instanceof Tally)) loads.add(value);
                continue;
            }
            if (value.block.loop() != body.loop) throw new Obstacle("a loop inside it stores", value);
            if (!shapes.of(value.memory()).isInvariant())
                throw new Obstacle("it chooses the array that it stores to", value);
            places.put(value, cellFor(value, recurrences));
        }
        for (Cell cell : cells) {
            if (cell.kind == Cell.Kind.SUMS) continue;
            for (Value load : loads) orderLoad(load, cell);
            for (Cell earlier : cells.subList(0, cells.indexOf(cell))) {
                if (earlier.kind != Cell.Kind.SUMS) order(earlier.store, cell.store, true);
            }
        }
    }

    Cell cellOf(Value store) {
        return places.get(store);
    }

    /** The cell that is just what a load reads, if the iteration may have stored to it already. */
    @Nullable
    Cell cellReadBy(Value load) {
        return places.find(load);
    }

    /**
     * The cells, in order of address, that together with this one fill all the memory that the loop moves over, as
     * {@code rgb[3*i]} to {@code rgb[3*i + 2]} do, or {@code a[n - i]} alone. Empty if there are gaps.
     */
    List<Cell> recordAround(Cell cell) {
        if (cell.kind != Cell.Kind.STRIDED) return List.of();
        int size = Math.abs(
                Loads.elementStride(cell.store.access(), shapes.of(cell.index()).stride()));
        List<Cell> record = new ArrayList<>();
        for (int offset = 1 - size; offset < size; offset++) {
            Cell field = neighbour(cell, offset);
            if (field != null) record.add(field);
            else record.clear();
            if (record.size() == size) return canStoreAtOnce(record) ? record : List.of();
        }
        return List.of();
    }

    private @Nullable Cell neighbour(Cell cell, int elements) {
        Element element = cell.store.access().element();
        for (Cell other : cells) {
            if (other.kind != cell.kind
                    || other.memory() != cell.memory()
                    || other.store.access().element() != element) continue;
            Long distance = Addresses.distance(other.store, cell.store);
            if (distance != null && distance == (long) elements * element.bytes) return other;
        }
        return null;
    }

    /** Whether no cell that may share their memory has its turn between theirs. */
    private boolean canStoreAtOnce(List<Cell> record) {
        int seen = 0;
        for (Cell cell : cells) {
            boolean isBetween = seen > 0 && seen < record.size() && cell.kind != Cell.Kind.SUMS;
            if (record.contains(cell)) seen++;
            else if (isBetween && Addresses.mayShareMemory(cell.store, record.get(0).store)) return false;
        }
        return true;
    }

    private Cell cellFor(Value store, List<Recurrence> recurrences) throws Obstacle {
        Cell.Kind kind = shapes.of(store.index()).isClosed() ? Cell.Kind.STRIDED : Cell.Kind.SCATTERED;
        if (store.op == Op.SUM_ADD) kind = Cell.Kind.SUMS;
        Recurrence owner = ownerOf(store, recurrences);
        if (owner != null) kind = Cell.Kind.OWNED;
        for (Cell cell : cells) {
            boolean areStores = kind != Cell.Kind.SUMS && cell.kind != Cell.Kind.SUMS;
            if (areStores && cell.kind == kind && cell.owner == owner && Addresses.areSamePlace(cell.store, store))
                return cell;
        }
        if (cells.size() == MAX_CELLS) throw new Obstacle("it stores to more than " + MAX_CELLS + " places");
        cells.add(new Cell(kind, store, owner));
        return cells.getLast();
    }

    private static @Nullable Recurrence ownerOf(Value access, List<Recurrence> recurrences) {
        for (Recurrence recurrence : recurrences) if (recurrence.absorbs(access)) return recurrence;
        return null;
    }

    private void orderLoad(Value load, Cell cell) throws Obstacle {
        boolean isOwn = cell.kind == Cell.Kind.STRIDED
                && Math.abs(byteStride(cell.store)) >= load.access().element().bytes;
        boolean followsStore = mayPrecede(cell.store, load);
        if (!isOwn || !Addresses.areSamePlace(load, cell.store)) order(load, cell.store, followsStore);
        else if (followsStore) places.put(load, cell);
    }

    private static boolean mayPrecede(Value first, Value second) {
        return first.block == second.block ? first.id < second.id : first.block.id() < second.block.id();
    }

    private void order(Value access, Value store, boolean followsStore) throws Obstacle {
        if (!Addresses.mayShareMemory(access, store)) return;
        boolean isSameMemory = access.memory() == store.memory();
        Long distance = moveTogether(access, store) ? Addresses.distance(access, store) : null;
        if (distance != null && (isSameMemory || Addresses.areLikeArrays(access, store))) {
            int clear = iterationsClear(distance, access, store, followsStore);
            if (clear >= Plan.MAX_ITERATIONS) return;
            if (isSameMemory) {
                maxIterations = Math.min(maxIterations, clear);
                if (clear < Plan.MIN_LANES) throw dependence(store);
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

    /** Whether two accesses keep their distance from one iteration to the next. */
    boolean moveTogether(Value x, Value y) {
        Shape first = shapes.of(x.index());
        Shape second = shapes.of(y.index());
        return first.isClosed()
                && second.isClosed()
                && first.stride() == second.stride()
                && first.stride() == (int) first.stride()
                && x.index().type == y.index().type
                && x.access().scale() == y.access().scale();
    }

    long byteStride(Value access) {
        return shapes.of(access.index()).stride() * access.access().scale();
    }

    /** How many iterations in a row can run before the access touches what the store wrote in the first of them. */
    private int iterationsClear(long distance, Value access, Value store, boolean followsStore) {
        for (int later = followsStore ? 0 : 1; later < Plan.MAX_ITERATIONS; later++) {
            long gap = distance + later * byteStride(access);
            if (gap > -access.access().element().bytes && gap < store.access().element().bytes) return later;
        }
        return Plan.MAX_ITERATIONS;
    }
}
