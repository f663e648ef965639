package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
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
            if (entry == null || cell.kind == Cell.Kind.OWNED || cell.kind == Cell.Kind.SUMS || done.contains(cell))
                continue;
            b.at(cell.store.position);
            List<Cell> record = active.isTrue() ? plan.footprint.recordAround(cell) : List.of();
            if (!record.isEmpty() && areAlwaysWritten(record, outcome)) {
                interleave(record, outcome);
                done.addAll(record);
                continue;
            }
            Lanes index = cell.kind == Cell.Kind.SCATTERED
                    ? entry.values().get(1)
                    : Lanes.strided(
                            trip.first.get(cell.index()),
                            plan.shapes.of(cell.index()).stride());
            store(cell, index, entry.values().get(0), entry.when(), active);
        }
    }

    private static boolean areAlwaysWritten(List<Cell> cells, Outcome outcome) {
        for (Cell cell : cells)
            if (!outcome.entries.containsKey(cell) || !outcome.get(cell).when().isTrue()) return false;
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
            for (int f = 0; f < size; f++)
                fields[f] = strips.spread(outcome.get(record.get(f)).values().get(0)).parts[s];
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

    private void store(Cell cell, Lanes index, Lanes value, Lanes condition, Lanes active) {
        Lanes when = strips.and(active, condition);
        boolean isAdjacent = !index.isVector() && Loads.elementStride(cell.store.access(), index.stride) == 1;
        // A scatter is slow even with no lane in it.
        boolean isWorthSkipping = when.isUniform() || !isAdjacent || plan.avoidsMaskedStores;
        Diamond wanted = new Diamond(b, isWorthSkipping && !condition.isTrue() ? strips.any(when) : b.bool(true));
        if (wanted.enterThen()) {
            if (!isAdjacent) scatter(cell, index, value, when.isUniform() ? strips.yes : when);
            else if (when.isUniform()) adjacent(cell, index, value, strips.yes);
            else if (plan.avoidsMaskedStores) wholeIfPossible(cell, index, value, when);
            else adjacent(cell, index, value, when);
            wanted.give();
        }
        if (wanted.enterElse()) wanted.give();
        wanted.join();
    }

    private void wholeIfPossible(Cell cell, Lanes index, Lanes value, Lanes when) {
        Diamond partial = new Diamond(b, strips.any(strips.not(when)));
        if (partial.enterThen()) {
            adjacent(cell, index, value, when);
            partial.give();
        }
        if (partial.enterElse()) {
            adjacent(cell, index, value, strips.yes);
            partial.give();
        }
        partial.join();
    }

    private void adjacent(Cell cell, Lanes index, Lanes value, Lanes when) {
        Access access = cell.store.access();
        Value[] values = strips.spread(value).parts;
        Value[] masks = strips.spread(when).parts;
        for (int s = 0; s < strips.count; s++) {
            adjacent(cell, access.plus(s * strips.width * access.element().bytes), index.first(), values[s], masks[s]);
        }
    }

    private void scatter(Cell cell, Lanes index, Lanes value, Lanes when) {
        Value[] values = strips.spread(value).parts;
        Value[] masks = strips.spread(when).parts;
        for (int s = 0; s < strips.count; s++) scatter(cell, strips.spread(index).parts[s], values[s], masks[s]);
    }

    private void adjacent(Cell cell, Access access, Value index, Value value, Value mask) {
        // The first lane may be switched off, and its index negative.
        Value start = b.convert(Op.CONVERT, Kind.I64, index);
        b.emit(Op.STORE, Type.VOID, 0, access, trip.first.get(cell.memory()), start, value, mask);
    }

    private void scatter(Cell cell, Value indices, Value value, Value mask) {
        Value first = b.emit(Op.EXTRACT, indices.type.scalar(), 0, null, indices);
        boolean isLikely = plan.habits.isMostlyCheap(cell.store);
        Diamond inRow = new Diamond(
                b, isLikely ? Habits.holds(b, indices, first, plan.habits.of(cell.index())) : b.bool(false));
        if (inRow.enterThen()) {
            adjacent(cell, cell.store.access(), first, value, mask);
            inRow.give();
        }
        if (inRow.enterElse()) {
            b.emit(Op.STORE, Type.VOID, 0, cell.store.access(), trip.first.get(cell.memory()), indices, value, mask);
            inRow.give();
        }
        inRow.join();
    }
}
