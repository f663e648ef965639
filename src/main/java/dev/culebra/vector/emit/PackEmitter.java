package dev.culebra.vector.emit;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.lanes.Interleaving;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.Pack;
import dev.culebra.vector.plan.Packs;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.Reduction;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Emits the {@link Packs} of a trip of the fast loop, after its tests and before its stores. What the trip has computed
 * for the single fields is then dead, unless something else uses it.
 */
final class PackEmitter {
    private final Packs packs;
    private final VectorIteration trip;
    private final StripBuilder strips;
    private final Builder b;
    /** This has, for each pack, the vectors of each strip. */
    private final Map<Pack, Value[][]> emitted = new HashMap<>();

    private final Map<Value, Lanes> states = new HashMap<>();

    PackEmitter(Packs packs, VectorIteration trip) {
        this.packs = packs;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
    }

    /** Packs the states of variables that start a fast loop, or takes those that end it apart. */
    static void rearrange(
            Packs packs, StripBuilder strips, IdentityHashMap<Recurrence, List<Lanes>> states, boolean isStart) {
        for (Packs.Variables pack : packs.variables) {
            int size = pack.reductions().size();
            Value[][] results = new Value[size][strips.count];
            for (int s = 0; s < strips.count; s++) {
                Value[] vectors = new Value[size];
                for (int f = 0; f < size; f++)
                    vectors[f] = stateOf(pack.reductions().get(f), states).parts[s];
                Value[] pieces = isStart ? Interleaving.interleave(strips, vectors) : vectors;
                for (int f = 0; f < size; f++)
                    results[f][s] = isStart ? pieces[f] : Interleaving.field(strips, pieces, f);
            }
            for (int f = 0; f < size; f++) states.put(pack.reductions().get(f), List.of(Lanes.vectors(results[f])));
        }
    }

    private static Lanes stateOf(Reduction reduction, IdentityHashMap<Recurrence, List<Lanes>> states) {
        return Objects.requireNonNull(states.get(reduction)).get(0);
    }

    private void advance(
            IdentityHashMap<Recurrence, List<Lanes>> before, IdentityHashMap<Recurrence, List<Lanes>> after) {
        for (Packs.Terms sum : packs.terms) {
            Value[] totals = stateOf(sum.reduction(), before).parts.clone();
            for (int s = 0; s < strips.count; s++) {
                Value[] first = vectors(sum.factors().get(0))[s];
                Value[] last = vectors(sum.factors().getLast())[s];
                Value total = sum.factors().size() == 1 ? first[0] : b.op(Op.MUL, first[0], last[0]);
                for (int p = 1; p < first.length; p++) {
                    total = sum.factors().size() == 1
                            ? b.op(sum.reduction().op(), total, first[p])
                            : b.op(Op.FMA, first[p], last[p], total);
                }
                totals[s] = b.op(sum.reduction().op(), totals[s], total);
            }
            after.put(sum.reduction(), List.of(Lanes.vectors(totals)));
        }
        for (Packs.Variables pack : packs.variables) {
            for (Reduction reduction : pack.reductions()) states.put(reduction.variable(), stateOf(reduction, before));
            Value[][] next = vectors(pack.next());
            for (int f = 0; f < pack.reductions().size(); f++) {
                Value[] parts = new Value[strips.count];
                for (int s = 0; s < parts.length; s++) parts[s] = next[s][f];
                after.put(pack.reductions().get(f), List.of(Lanes.vectors(parts)));
            }
        }
    }

    /**
     * Puts the new states of the packed reductions into {@code after}. Gives the vectors for each packed record and strip,
     * by the group of the record's first field.
     */
    Map<StoreGroup, Value[][]> emit(
            IdentityHashMap<Recurrence, List<Lanes>> before, IdentityHashMap<Recurrence, List<Lanes>> after) {
        advance(before, after);
        Map<StoreGroup, Value[][]> records = new HashMap<>();
        for (Map.Entry<StoreGroup, Pack> each : packs.stored.entrySet())
            records.put(each.getKey(), vectors(each.getValue()));
        return records;
    }

    private Value[][] vectors(Pack pack) {
        Value[][] vectors = emitted.get(pack);
        if (vectors != null) return vectors;
        for (Pack operand : pack.operands) vectors(operand);
        b.at(pack.fields.get(0).position);
        vectors = new Value[strips.count][pack.fields.size()];
        for (int s = 0; s < strips.count; s++) {
            for (int p = 0; p < pack.fields.size(); p++) vectors[s][p] = piece(pack, s, p);
            if (pack.source == Pack.Source.SHUFFLES) vectors[s] = Interleaving.interleave(strips, vectors[s]);
        }
        emitted.put(pack, vectors);
        return vectors;
    }

    private Value piece(Pack pack, int strip, int piece) {
        Value field = pack.fields.get(piece);
        Type type = strips.type(field.type.kind);
        Value[] operands = new Value[pack.operands.size()];
        for (int k = 0; k < operands.length; k++) operands[k] = vectors(pack.operands.get(k))[strip][piece];
        return switch (pack.source) {
            case SHUFFLES -> strips.spread(trip.values.get(field)).parts[strip];
            case VARIABLES -> Objects.requireNonNull(states.get(field)).parts[strip];
            case MEMORY -> load(pack, strip * pack.fields.size() + piece);
            case OPERATION -> b.emit(pack.op(0), type, operands);
            case ALTERNATION -> {
                int[] lanes = new int[strips.width];
                for (int k = 0; k < lanes.length; k++) {
                    lanes[k] =
                            pack.op((piece * strips.width + k) % pack.fields.size()) == Op.ADD ? k : strips.width + k;
                }
                yield strips.pick(new Value[] {b.op(Op.ADD, operands), b.op(Op.SUB, operands)}, lanes);
            }
        };
    }

    private Value load(Pack pack, int piece) {
        Value record = Objects.requireNonNull(pack.record);
        Access access =
                record.access().plus(piece * strips.width * record.access().element().bytes);
        Value whole = b.emit(
                Op.LOAD,
                strips.type(record.type.kind),
                0,
                access,
                trip.first.get(record.memory()),
                trip.first.get(record.index()));
        int size = pack.fields.size();
        int[] lanes = new int[strips.width];
        for (int k = 0; k < lanes.length; k++) lanes[k] = k - k % size + pack.element(k % size);
        return strips.pick(new Value[] {whole}, lanes);
    }
}
