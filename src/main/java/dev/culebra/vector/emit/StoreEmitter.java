package dev.culebra.vector.emit;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.lanes.Interleaving;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Ends a trip: nothing can abandon it any more, so its stores are made. */
final class StoreEmitter {
    private final LoopFacts facts;
    private final VectorIteration trip;
    private final StripBuilder strips;
    private final Builder b;

    StoreEmitter(LoopFacts facts, VectorIteration trip) {
        this.facts = facts;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
    }

    /** Makes the stores of the strided and scattered groups, in the order that {@link Dependences} has checked. {@code packed} has the vectors of the records that are packs. */
    void commit(MaskedEffects outcome, Lanes active, Map<StoreGroup, Value[][]> packed) {
        Set<StoreGroup> done = new HashSet<>();
        for (StoreGroup group : facts.dependences.groups) {
            MaskedEffects.Effect entry = outcome.entries.get(group);
            if (entry == null || group.indexing == StoreGroup.Indexing.OWNED || done.contains(group)) continue;
            b.at(group.store.position);
            List<StoreGroup> record = active.isTrue() ? facts.dependences.anyRecordAround(group) : List.of();
            if (!record.isEmpty() && areAlwaysWritten(record, outcome)) {
                storeRecord(record, outcome, packed.get(record.get(0)));
                done.addAll(record);
                continue;
            }
            Lanes index = group.indexing == StoreGroup.Indexing.SCATTERED
                    ? entry.values().get(1)
                    : Lanes.strided(trip.first.get(group.index()), facts.laneStride(group.index()));
            store(group, index, entry.values().get(0), entry.when(), active);
        }
    }

    private static boolean areAlwaysWritten(List<StoreGroup> groups, MaskedEffects outcome) {
        for (StoreGroup group : groups)
            if (!outcome.entries.containsKey(group)
                    || !outcome.get(group).when().isTrue()) return false;
        return true;
    }

    private void storeRecord(List<StoreGroup> record, MaskedEffects outcome, Value @Nullable [][] packed) {
        StoreGroup lowest = record.get(0);
        Access access = lowest.store.access();
        int size = record.size();
        int width = strips.width;
        boolean ascends = facts.laneStride(lowest.index()) > 0;
        int[] backwards = new int[width];
        for (int k = 0; k < width; k++) backwards[k] = width - 1 - k;
        for (int s = 0; s < strips.count; s++) {
            Value[] fields = new Value[size];
            for (int f = 0; f < size && packed == null; f++) {
                fields[f] = strips.spread(outcome.get(record.get(f)).values().get(0)).parts[s];
                if (!ascends) fields[f] = strips.pick(new Value[] {fields[f]}, backwards);
            }
            Value[] pieces = packed != null ? packed[s] : size == 1 ? fields : Interleaving.interleave(strips, fields);
            int start = size * (ascends ? s * width : 1 - (s + 1) * width);
            for (int p = 0; p < size; p++) {
                Access piece = access.plus((start + p * width) * access.element().bytes);
                b.store(piece, trip.first.get(lowest.memory()), trip.first.get(lowest.index()), pieces[p]);
            }
        }
    }

    private void store(StoreGroup group, Lanes index, Lanes value, Lanes condition, Lanes active) {
        Lanes when = strips.and(active, condition);
        boolean isAdjacent = !index.isVector() && AccessForms.elementStride(group.store.access(), index.stride) == 1;
        // A scatter is slow even with no lane in it.
        boolean isWorthSkipping = when.isUniform() || !isAdjacent || trip.avoidsMaskedStores;
        Diamond wanted = new Diamond(b, isWorthSkipping && !condition.isTrue() ? strips.any(when) : b.bool(true));
        if (wanted.enterThen()) {
            if (!isAdjacent) apart(group, index, value, when.isUniform() ? strips.yes : when);
            else if (when.isUniform()) adjacent(group, index, value, strips.yes);
            else if (trip.avoidsMaskedStores) wholeIfPossible(group, index, value, when);
            else adjacent(group, index, value, when);
            wanted.give();
        }
        if (wanted.enterElse()) wanted.give();
        wanted.join();
    }

    /** Stores lanes that are not neighbours in memory. */
    private void apart(StoreGroup group, Lanes index, Lanes value, Lanes when) {
        int stride = index.isVector() ? 0 : AccessForms.recordSize(group.store.access(), index.stride);
        if (facts.isSpreadOut(group, !trip.avoidsMaskedStores)) spreadOut(group, index.first(), stride, value, when);
        else if (stride != 0 && when.isTrue()) oneByOne(group, index.first(), stride, value);
        else scatter(group, index, value, when);
    }

    private void spreadOut(StoreGroup group, Value index, int stride, Lanes value, Lanes when) {
        Access access = group.store.access();
        int width = strips.width;
        Value[] wanted =
                strips.spread(strips.select(when, strips.constant(Kind.I32, 1), strips.constant(Kind.I32, 0))).parts;
        for (int s = 0; s < strips.count; s++) {
            Value[] field = {strips.spread(value).parts[s]};
            Value[] wantedOrGap = {wanted[s], b.constant(wanted[s].type, 0)};
            for (int piece = 0; piece < stride; piece++) {
                int[] lanes = new int[width];
                int[] lanesOrGaps = new int[width];
                for (int k = 0; k < width; k++) {
                    lanes[k] = (piece * width + k) / stride;
                    lanesOrGaps[k] = (piece * width + k) % stride == 0 ? lanes[k] : width + k;
                }
                Access place = access.plus((s * stride + piece) * width * access.element().bytes);
                adjacent(
                        group,
                        place,
                        index,
                        strips.pick(field, lanes),
                        b.op(Op.NE, strips.pick(wantedOrGap, lanesOrGaps), 0));
            }
        }
    }

    private void oneByOne(StoreGroup group, Value index, int stride, Lanes value) {
        Access access = group.store.access();
        Value[] parts = strips.spread(value).parts;
        for (int k = 0; k < strips.iterations(); k++) {
            Value lane = strips.lane(parts[k / strips.width], k % strips.width);
            b.store(access.plus(k * stride * access.element().bytes), trip.first.get(group.memory()), index, lane);
        }
    }

    private void wholeIfPossible(StoreGroup group, Lanes index, Lanes value, Lanes when) {
        Diamond partial = new Diamond(b, strips.any(strips.not(when)));
        if (partial.enterThen()) {
            adjacent(group, index, value, when);
            partial.give();
        }
        if (partial.enterElse()) {
            adjacent(group, index, value, strips.yes);
            partial.give();
        }
        partial.join();
    }

    private void adjacent(StoreGroup group, Lanes index, Lanes value, Lanes when) {
        Access access = group.store.access();
        Value[] values = strips.spread(value).parts;
        Value[] masks = strips.spread(when).parts;
        for (int s = 0; s < strips.count; s++) {
            adjacent(group, access.plus(s * strips.width * access.element().bytes), index.first(), values[s], masks[s]);
        }
    }

    private void scatter(StoreGroup group, Lanes index, Lanes value, Lanes when) {
        Value[] values = strips.spread(value).parts;
        Value[] masks = strips.spread(when).parts;
        for (int s = 0; s < strips.count; s++) scatter(group, strips.spread(index).parts[s], values[s], masks[s]);
    }

    private void adjacent(StoreGroup group, Access access, Value index, Value value, Value mask) {
        // The first lane may be switched off, and its index negative.
        Value start = b.convert(Op.CONVERT, Kind.I64, index);
        b.emit(Op.STORE, Type.VOID, 0, access, trip.first.get(group.memory()), start, value, mask);
    }

    private void scatter(StoreGroup group, Value indices, Value value, Value mask) {
        Value first = b.emit(Op.EXTRACT, indices.type.scalar(), 0, null, indices);
        boolean isLikely = facts.strides.isMostlyCheap(group.store);
        Diamond inRow = new Diamond(
                b, isLikely ? strips.hasStride(indices, first, facts.strides.of(group.index())) : b.bool(false));
        if (inRow.enterThen()) {
            adjacent(group, group.store.access(), first, value, mask);
            inRow.give();
        }
        if (inRow.enterElse()) {
            b.emit(Op.STORE, Type.VOID, 0, group.store.access(), trip.first.get(group.memory()), indices, value, mask);
            inRow.give();
        }
        inRow.join();
    }
}
