package dev.culebra.vector.lanes;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Emits operations on {@link Lanes}. One trip of a vector loop runs several strips, each a vector of iterations.
 * Emitting every operation for all strips in turn interleaves their chains of dependences, which hides latency.
 */
public final class StripBuilder {
    /** A trip of ordinary lanes holds at most this many iterations. */
    public static final int MAX_ITERATIONS = 64;

    public final Builder b;
    /** A vector has this many lanes. */
    public final int width;

    public final int count;
    public final Lanes yes;
    public final Lanes no;

    public StripBuilder(Builder b, int width, int count) {
        this.b = b;
        this.width = width;
        this.count = count;
        yes = Lanes.uniform(b.bool(true));
        no = Lanes.uniform(b.bool(false));
    }

    /** Gives how many iterations a trip holds. */
    public int iterations() {
        return width * count;
    }

    public Type type(Kind kind) {
        return Type.of(kind, width);
    }

    public Lanes constant(Kind kind, long bits) {
        return Lanes.uniform(b.constant(Type.of(kind, 1), bits));
    }

    public Value broadcast(Value scalar) {
        return b.emit(Op.BROADCAST, type(scalar.type.kind), scalar);
    }

    /** Gives the same lanes as a vector for each strip. */
    public Lanes spread(Lanes lanes) {
        if (lanes.isVector()) return lanes;
        Value all = broadcast(lanes.first());
        Value[] strips = new Value[count];
        for (int s = 0; s < count; s++) {
            strips[s] = lanes.stride == 0 ? all : b.op(Op.ADD, all, b.op(Op.MUL, numbering(all.type, s), lanes.stride));
        }
        return Lanes.vectors(strips);
    }

    private Value numbering(Type type, int strip) {
        return b.op(Op.ADD, b.emit(Op.IOTA, type), (long) strip * width);
    }

    /** Emits a lane-wise op, which stays scalar if its operands are uniform. */
    public Lanes apply(Op op, Kind kind, Lanes... operands) {
        boolean isUniform = true;
        for (Lanes operand : operands) isUniform &= operand.isUniform();
        Lanes[] forms = operands.clone();
        for (int k = 0; k < forms.length && !isUniform; k++) forms[k] = spread(forms[k]);
        Value[] results = new Value[isUniform ? 1 : count];
        for (int s = 0; s < results.length; s++) {
            Value[] args = new Value[forms.length];
            for (int k = 0; k < args.length; k++) args[k] = forms[k].parts[s];
            results[s] = b.emit(op, Type.of(kind, isUniform ? 1 : width), args);
        }
        return Lanes.vectors(results);
    }

    /** Gives what a load would give after these were stored. */
    public Lanes asLoaded(Element element, Lanes stored) {
        Value[] parts = spread(stored).parts.clone();
        for (int s = 0; s < parts.length; s++) parts[s] = b.asLoaded(element, parts[s]);
        return Lanes.vectors(parts);
    }

    public Lanes compare(Op op, Lanes left, Lanes right) {
        return apply(op, Kind.BOOL, left, right);
    }

    public Lanes not(Lanes x) {
        return apply(Op.NOT, Kind.BOOL, x);
    }

    public Lanes and(Lanes x, Lanes y) {
        if (x.isTrue() || y.isFalse() || x.sameAs(y)) return y;
        if (y.isTrue() || x.isFalse()) return x;
        return areOpposite(x, y) ? no : apply(Op.AND, Kind.BOOL, x, y);
    }

    public Lanes or(Lanes x, Lanes y) {
        if (x.isFalse() || y.isTrue() || x.sameAs(y)) return y;
        if (y.isFalse() || x.isTrue()) return x;
        return areOpposite(x, y) ? yes : apply(Op.OR, Kind.BOOL, x, y);
    }

    private boolean areOpposite(Lanes x, Lanes y) {
        return x.isVector() == y.isVector() && not(x).sameAs(y);
    }

    public Lanes select(Lanes condition, Lanes whenTrue, Lanes whenFalse) {
        if (condition.isTrue() || whenTrue.sameAs(whenFalse)) return whenTrue;
        if (condition.isFalse()) return whenFalse;
        if (whenTrue.kind() == Kind.BOOL) {
            if (whenTrue.isTrue()) return or(condition, whenFalse);
            if (whenFalse.isTrue()) return or(not(condition), whenTrue);
            return or(and(condition, whenTrue), and(not(condition), whenFalse));
        }
        return apply(Op.SELECT, whenTrue.kind(), condition, whenTrue, whenFalse);
    }

    /** Emits whether the condition holds in any lane of any strip. */
    public Value any(Lanes condition) {
        return condition.isUniform() ? condition.first() : b.emit(Op.ANY, Type.BOOL, combine(Op.OR, condition.parts));
    }

    /** Folds all lanes of all strips into a scalar. */
    public Value reduce(Op op, Lanes lanes) {
        return b.emit(Op.REDUCE, Type.of(lanes.kind(), 1), 0, op, combine(op, spread(lanes).parts));
    }

    /** Gives the value in the one lane that the mask has. */
    public Value only(Lanes mask, Lanes values) {
        Kind kind = values.kind();
        if (kind == Kind.BOOL) return any(and(mask, values));
        Kind raw = kind.bits == 64 ? Kind.I64 : Kind.I32;
        Lanes bits = kind == raw ? values : apply(Op.BITCAST, raw, values);
        Value found = reduce(Op.OR, select(mask, bits, constant(raw, 0)));
        return kind == raw ? found : b.convert(Op.BITCAST, kind, found);
    }

    /** Folds vectors into one, by halves. */
    public Value combine(Op op, Value[] vectors) {
        Value[] rest = vectors.clone();
        for (int n = rest.length; n > 1; n = (n + 1) / 2) {
            for (int s = 0; s < n / 2; s++) rest[s] = b.op(op, rest[s], rest[s + (n + 1) / 2]);
        }
        return rest[0];
    }

    /** Gives a mask of the first {@code howMany} lanes, made by comparing integers of that number's kind. */
    public Value firstLanes(Value howMany) {
        return b.op(Op.LT, b.emit(Op.IOTA, type(howMany.type.kind)), broadcast(howMany));
    }

    /** Gives a vector whose lane k is lane {@code lanes[k] % width} of source {@code lanes[k] / width}. */
    public Value pick(Value[] sources, int[] lanes) {
        List<Value> used = new ArrayList<>();
        int[] from = new int[width];
        int[] places = new int[width];
        int[] owners = new int[width];
        int taken = 0;
        for (int k = 0; k < width; k++) {
            if (!used.contains(sources[lanes[k] / width])) used.add(sources[lanes[k] / width]);
            from[k] = used.indexOf(sources[lanes[k] / width]);
            places[k] = lanes[k] % width;
            owners[places[k]] = from[k];
            taken |= 1 << places[k];
        }
        if (used.size() <= 2 || Integer.bitCount(taken) < width) return merge(used, from, places);
        // No two lanes come from the same place, so cheap blends can collect them for a single shuffle.
        return merge(List.of(merge(used, owners, inPlace())), new int[width], places);
    }

    private Value merge(List<Value> sources, int[] from, int[] places) {
        Value merged = sources.get(0);
        if (sources.size() == 1)
            return Arrays.equals(places, inPlace())
                    ? merged
                    : b.emit(Op.SHUFFLE, merged.type, 0, places, merged, merged);
        for (int next = 1; next < sources.size(); next++) {
            int[] pattern = new int[width];
            for (int k = 0; k < width; k++)
                pattern[k] = from[k] == next ? width + places[k] : next == 1 && from[k] == 0 ? places[k] : k;
            merged = b.emit(Op.SHUFFLE, merged.type, 0, pattern, merged, sources.get(next));
        }
        return merged;
    }

    private int[] inPlace() {
        int[] lanes = new int[width];
        for (int k = 0; k < width; k++) lanes[k] = k;
        return lanes;
    }

    /** Gives a vector whose lane k is lane {@code indices[k]} of another. */
    public Value permute(Value vector, Value indices) {
        Kind kind = vector.type.kind.bits == Long.SIZE ? Kind.I64 : Kind.I32;
        return b.emit(Op.PERMUTE, vector.type, vector, b.convert(Op.CONVERT, kind, indices));
    }

    public Value lane(Value vector, int lane) {
        return b.emit(Op.EXTRACT, vector.type.scalar(), lane, null, vector);
    }

    /** Gives the value in the last lane of the last strip. */
    public Value lastOf(Lanes lanes) {
        if (lanes.isVector()) return lane(lanes.parts[count - 1], width - 1);
        return lanes.stride == 0 ? lanes.first() : b.op(Op.ADD, lanes.first(), lanes.stride * (iterations() - 1));
    }

    /** Emits the lanes of all strips as the bits of an I64, the first in bit 0. */
    public Value maskBits(Lanes mask) {
        Value[] masks = spread(mask).parts;
        Value bits = b.i64(0);
        for (int s = 0; s < masks.length; s++) {
            Value strip = b.convert(Op.ZERO_EXTEND, Kind.I64, b.emit(Op.MASK_BITS, Type.I32, masks[s]));
            bits = b.op(Op.OR, bits, b.op(Op.SHL, strip, (long) s * width));
        }
        return bits;
    }

    /** Emits how many lanes a mask has. */
    public Value count(Value mask) {
        return b.op(Op.BIT_COUNT, b.emit(Op.MASK_BITS, Type.I32, mask));
    }

    /** Gives, for each successor of a branch or a switch on {@code subject}, the lanes that go there. */
    public Lanes[] waysFrom(Value end, Lanes subject) {
        if (end.op == Op.BRANCH) return new Lanes[] {subject, not(subject)};
        int[] keys = end.numbers();
        Lanes[] ways = new Lanes[keys.length + 1];
        Lanes matched = no;
        for (int k = 0; k < keys.length; k++) {
            ways[k] = compare(Op.EQ, subject, constant(Kind.I32, keys[k]));
            matched = or(matched, ways[k]);
        }
        ways[keys.length] = not(matched);
        return ways;
    }

    /** Emits whether a vector of indices starts with {@code first} and goes on by a stride. */
    public Value hasStride(Value indices, Value first, long stride) {
        Value expected = b.op(
                Op.ADD, b.emit(Op.BROADCAST, indices.type, first), b.op(Op.MUL, b.emit(Op.IOTA, indices.type), stride));
        return b.op(Op.NOT, b.emit(Op.ANY, Type.BOOL, b.op(Op.NE, indices, expected)));
    }

    /** Moves every lane up by one, and puts the last lane of {@code incoming} in the first. */
    public Lanes shiftIn(Lanes lanes, Value incoming) {
        int[] pattern = new int[width];
        for (int k = 0; k < pattern.length; k++) pattern[k] = width - 1 + k;
        Value[] parts = spread(lanes).parts;
        Value[] shifted = new Value[parts.length];
        for (int s = 0; s < parts.length; s++) {
            shifted[s] = pick(new Value[] {s == 0 ? incoming : parts[s - 1], parts[s]}, pattern);
        }
        return Lanes.vectors(shifted);
    }

    /** Gives the values of several {@link Lanes} in a row, as a jump passes them. */
    public static Value[] flatten(List<Lanes> all) {
        List<Value> values = new ArrayList<>();
        for (Lanes lanes : all) Collections.addAll(values, lanes.parts);
        return values.toArray(new Value[0]);
    }

    /** Reverses {@link #flatten}. */
    public static List<Lanes> regroup(List<Lanes> forms, Value[] values) {
        List<Lanes> all = new ArrayList<>();
        int next = 0;
        for (Lanes form : forms) {
            all.add(form.with(Arrays.copyOfRange(values, next, next + form.parts.length)));
            next += form.parts.length;
        }
        return all;
    }
}
