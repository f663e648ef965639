package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Ends a trip: nothing can abandon it any more, so its stores are made. */
final class Stores {
    private final Plan plan;
    private final Trip trip;
    private final Strips strips;
    private final Builder b;

    Stores(Plan plan, Trip trip) {
        this.plan = plan;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
    }

    /** Makes the stores to the strided and scattered cells, in the order that {@link Footprint} has checked. */
    void commit(Outcome outcome, Lanes active) {
        Set<Cell> done = new HashSet<>();
        for (Cell cell : plan.footprint.cells) {
            Outcome.Entry entry = outcome.entries.get(cell);
            if (entry == null || cell.kind == Cell.Kind.PACKED || cell.kind == Cell.Kind.SUMS || done.contains(cell)) continue;
            b.at(cell.store.position);
            List<Cell> record = active.isTrue() ? recordAround(plan, cell) : List.of();
            if (!record.isEmpty() && areAlwaysWritten(record, outcome)) {
                interleave(record, outcome);
                done.addAll(record);
                continue;
            }
            Lanes index = cell.kind == Cell.Kind.SCATTERED
                    ? entry.values().get(1)
                    : Lanes.strided(trip.first.get(cell.index()), plan.shapes.of(cell.index()).stride());
            store(cell, index, strips.spread(entry.values().get(0)), strips.and(active, entry.when()));
        }
    }

    /**
     * The cells, in order of address, that together with this one fill all the memory that the loop moves over, as
     * {@code rgb[3*i]} to {@code rgb[3*i + 2]} do, or {@code a[n - i]} alone. Empty if there are gaps.
     */
    static List<Cell> recordAround(Plan plan, Cell cell) {
        if (cell.kind != Cell.Kind.STRIDED) return List.of();
        Access access = cell.store.access();
        int size = Math.abs(Loads.elementStride(access, plan.shapes.of(cell.index()).stride()));
        // Stores of a record move ahead of other cells' stores, which only a trip with no hazard between them allows.
        List<Cell> record = new ArrayList<>();
        for (int offset = 1 - size; offset < size; offset++) {
            Cell field = null;
            for (Cell other : plan.footprint.cells) {
                if (other.kind != cell.kind || other.memory() != cell.memory()) continue;
                Long distance = Addresses.distance(other.store, cell.store);
                boolean isThere = distance != null && distance == (long) offset * access.element().bytes;
                if (isThere && other.store.access().element() == access.element()) field = other;
            }
            if (field != null) record.add(field);
            else record.clear();
            if (record.size() == size) return size == 1 || isAlone(plan, record) ? record : List.of();
        }
        return List.of();
    }

    /** Whether no other cell can be in the record's memory, so that their order does not matter. */
    private static boolean isAlone(Plan plan, List<Cell> record) {
        for (Cell other : plan.footprint.cells) {
            boolean isBetween = plan.footprint.cells.indexOf(other) > firstOf(plan, record);
            if (other.kind != Cell.Kind.SUMS && isBetween && !record.contains(other) && isLastAfter(plan, record, other)
                    && Addresses.mayShareMemory(other.store, record.get(0).store)) {
                return false;
            }
        }
        return true;
    }

    private static int firstOf(Plan plan, List<Cell> record) {
        int first = Integer.MAX_VALUE;
        for (Cell cell : record) first = Math.min(first, plan.footprint.cells.indexOf(cell));
        return first;
    }

    private static boolean isLastAfter(Plan plan, List<Cell> record, Cell other) {
        for (Cell cell : record) if (plan.footprint.cells.indexOf(cell) > plan.footprint.cells.indexOf(other)) return true;
        return false;
    }

    private static boolean areAlwaysWritten(List<Cell> cells, Outcome outcome) {
        for (Cell cell : cells) if (!outcome.entries.containsKey(cell) || !outcome.get(cell).when().isTrue()) return false;
        return true;
    }

    private void interleave(List<Cell> record, Outcome outcome) {
        Cell lowest = record.get(0);
        Access access = lowest.store.access();
        int size = record.size();
        int width = strips.width;
        boolean ascends = plan.shapes.of(lowest.index()).stride() > 0;
        for (int s = 0; s < strips.count; s++) {
            Value[] fields = new Value[size];
            for (int f = 0; f < size; f++) fields[f] = strips.spread(outcome.get(record.get(f)).values().get(0)).parts[s];
            int start = size * (ascends ? s * width : 1 - (s + 1) * width);
            for (int piece = 0; piece < size; piece++) {
                int[] lanes = new int[width];
                for (int k = 0; k < width; k++) {
                    int element = piece * width + k;
                    lanes[k] = element % size * width + (ascends ? element / size : width - 1 - element / size);
                }
                b.store(
                        access.plus((start + piece * width) * access.element().bytes),
                        trip.first.get(lowest.memory()),
                        trip.first.get(lowest.index()),
                        size == 1 && ascends ? fields[0] : strips.pick(fields, lanes));
            }
        }
    }

    private void store(Cell cell, Lanes index, Lanes value, Lanes when) {
        Access access = cell.store.access();
        Value memory = trip.first.get(cell.memory());
        boolean isAdjacent = !index.isVector() && Loads.elementStride(access, index.stride) == 1;
        // A scatter is slow even with no lane in it.
        boolean isSkippable = !when.isTrue() && (when.isUniform() || !isAdjacent);
        Block wanted = b.block();
        Block unwanted = b.block();
        Block join = b.block();
        b.branch(isSkippable ? strips.any(when) : b.bool(true), wanted, unwanted);
        if (b.tryEnter(wanted)) {
            for (int s = 0; s < strips.count; s++) {
                Access strip = isAdjacent ? access.plus(s * strips.width * access.element().bytes) : access;
                Value place = isAdjacent ? b.convert(Op.CONVERT, Kind.I64, index.first()) : strips.spread(index).parts[s];
                if (when.isUniform()) b.store(strip, memory, place, value.parts[s]);
                else b.emit(Op.STORE, Type.VOID, 0, strip, memory, place, value.parts[s], when.parts[s]);
            }
            b.jump(join);
        }
        if (b.tryEnter(unwanted)) b.jump(join);
        b.enter(join);
    }
}
