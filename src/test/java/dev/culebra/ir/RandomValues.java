package dev.culebra.ir;

import static dev.culebra.ir.Op.*;

import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Emits random expressions with no memory and no control flow. None depends on a NaN's bits or divides by zero. */
final class RandomValues {
    private static final List<Op> INTEGER_UNARY =
            List.of(NEG, ABS, NOT, BIT_COUNT, LEADING_ZEROS, TRAILING_ZEROS, REVERSE_BYTES);
    private static final List<Op> INTEGER_COMMON = List.of(ADD, ADD, SUB, MUL, AND, OR, XOR, SHL, SHR, USHR, MIN, MAX);
    private static final List<Op> INTEGER_RARE =
            List.of(MUL_HIGH, MUL_HIGH_UNSIGNED, ROTATE_LEFT, COMPRESS_BITS, EXPAND_BITS);
    private static final List<Op> FLOAT_UNARY = List.of(NEG, ABS, SQRT, FLOOR, CEIL, RINT);
    private static final List<Op> FLOAT_BINARY = List.of(ADD, ADD, SUB, MUL, MUL, DIV, MIN, MAX);

    private final Choices random;
    private final Builder b;
    private final RandomNarrowValues narrow;
    /** Every type in use; each scalar type is there. */
    final List<Type> types = new ArrayList<>();
    /** The values that dominate the open block. */
    final List<Value> scope = new ArrayList<>();

    RandomValues(Choices random, Builder b, int vectorBits) {
        this.random = random;
        this.b = b;
        narrow = new RandomNarrowValues(random, b, this);
        for (Kind kind : Sample.KINDS) types.add(Type.of(kind, 1));
        for (int lanes = 4; lanes * 32 <= vectorBits; lanes *= 2) {
            if (random.nextInt(3) == 0) continue;
            for (Kind kind : Sample.KINDS) if (lanes * kind.bits <= vectorBits) types.add(Type.of(kind, lanes));
            if (lanes < 8 || random.nextBoolean()) continue;
            Type ints = Type.of(Kind.I32, lanes);
            for (Type type : List.of(ints.resliced(Kind.I8), ints.resliced(Kind.I16), ints.resliced(Kind.I64))) {
                for (Type each : List.of(type, type.withKind(Kind.BOOL))) if (!types.contains(each)) types.add(each);
                for (Kind kind : type.isNarrow() ? List.<Kind>of() : Sample.KINDS) {
                    if (!types.contains(type.withKind(kind))) types.add(type.withKind(kind));
                }
            }
        }
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    Type number(int lanes) {
        return oneOf(types.stream()
                .filter(type -> type.lanes == lanes && !type.isBool())
                .toList());
    }

    Value leaf(Type type) {
        return random.part(() -> knownOrConstant(type));
    }

    private Value knownOrConstant(Type type) {
        List<Value> known = scope.stream().filter(value -> value.type == type).toList();
        if (known.isEmpty() || random.nextInt(8) == 0) return constant(type);
        return random.nextBoolean() ? oneOf(known) : oneOf(known.subList(Math.max(0, known.size() - 3), known.size()));
    }

    Value constant(Type type) {
        return random.part(() -> b.constant(type, RandomBits.next(random, type.kind)));
    }

    Value next(Type type, int depth) {
        return random.part(() -> expression(type, depth));
    }

    private Value expression(Type type, int depth) {
        if (depth == 0 || random.nextInt(8) == 0) return leaf(type);
        if (type.isNarrow()) return narrow.number(type, depth - 1);
        boolean hasNarrowForm = type.isInteger() && type.bits() >= 256 && types.contains(type.resliced(Kind.I8));
        if (hasNarrowForm && random.nextInt(3) == 0) return narrow.resliced(type, depth - 1);
        Supplier<Value> same = () -> next(type, depth - 1);
        Supplier<Value> right = () -> random.nextInt(3) == 0 ? constant(type) : same.get();
        int choice = random.nextInt(20);
        if (choice < 2) return b.op(SELECT, next(type.withKind(Kind.BOOL), depth - 1), same.get(), right.get());
        if (choice < 5 && types.size() > Sample.KINDS.size()) return acrossLanes(type, depth - 1);
        if (type.isBool()) {
            if (choice < 6) return b.op(NOT, same.get());
            return choice < 9
                    ? b.op(oneOf(List.of(AND, OR, XOR)), same.get(), same.get())
                    : comparison(type, depth - 1);
        }
        if (choice < 8) return conversion(type, depth - 1);
        if (choice < 10) return b.op(oneOf(type.isFloat() ? FLOAT_UNARY : INTEGER_UNARY), same.get());
        if (type.isFloat()) {
            return choice < 11
                    ? b.op(FMA, same.get(), right.get(), right.get())
                    : b.op(oneOf(FLOAT_BINARY), same.get(), right.get());
        }
        if (choice < 12) return b.op(random.nextBoolean() ? DIV : REM, same.get(), nonZero(right.get()));
        return b.op(oneOf(choice < 13 ? INTEGER_RARE : INTEGER_COMMON), same.get(), right.get());
    }

    private Value nonZero(Value value) {
        return b.op(SELECT, b.op(EQ, value, 0), b.constant(value.type, -1), value);
    }

    Value comparison(Type type, int depth) {
        Type compared = number(type.lanes);
        Op op = oneOf(compared.isFloat() ? List.of(EQ, NE, LT, LE) : List.of(EQ, NE, LT, LE, BELOW));
        Value left = next(compared, depth);
        Value right = random.nextInt(3) == 0 ? constant(compared) : next(compared, depth);
        return random.nextInt(4) == 0 ? b.op(op, right, left) : b.op(op, left, right);
    }

    private Value conversion(Type type, int depth) {
        Type source = number(type.lanes);
        Value from = next(source.isNarrow() ? type : source, depth);
        Kind kind = from.type.kind;
        Op op = CONVERT;
        if (random.nextBoolean()) {
            if (kind == Kind.I32 && type.kind == Kind.I32) op = random.nextBoolean() ? SIGN_EXTEND_8 : SIGN_EXTEND_16;
            else if (kind == Kind.I32 && type.kind == Kind.I64) op = ZERO_EXTEND;
            else if (kind != type.kind && kind.bits == type.kind.bits) op = BITCAST;
            if (op == BITCAST && kind.bits == 32 && random.nextBoolean())
                op = kind.isFloat() ? TO_FLOAT16 : FROM_FLOAT16;
        }
        return b.convert(op, type.kind, op == CONVERT ? from : withoutNaN(from));
    }

    Value withoutNaN(Value value) {
        if (!value.type.isFloat()) return value;
        return b.op(
                SELECT,
                b.op(EQ, value, value),
                value,
                b.constant(value.type, Evaluator.fromDouble(value.type.kind, 7)));
    }

    private Value acrossLanes(Type type, int depth) {
        List<Type> vectors = types.stream()
                .filter(each -> each.isVector() && each.kind == type.kind)
                .toList();
        if (vectors.isEmpty()) return leaf(type);
        Value vector = next(oneOf(vectors), depth);
        if (!type.isVector()) return fromVector(vector, depth);
        int choice = random.nextInt(type.isBool() ? 1 : 6);
        if (choice == 5) return permuted(next(type, depth), depth);
        if (choice == 1) {
            return b.emit(
                    INSERT, type, random.nextInt(type.lanes), null, next(type, depth), next(type.scalar(), depth));
        }
        if (choice == 2)
            return b.emit(SHUFFLE, type, 0, picks(type.lanes, vector.type.lanes), vector, next(vector.type, depth));
        if (choice == 3) return compressed(next(type, depth), next(type.withKind(Kind.BOOL), depth));
        if (choice == 4 && type.isInteger()) return b.emit(IOTA, type);
        return b.emit(BROADCAST, type, next(type.scalar(), depth));
    }

    private int[] picks(int count, int width) {
        if (random.nextBoolean()) return random.ints(count, 0, 2 * width).toArray();
        int first = random.nextInt(4) * width / 2;
        int step = oneOf(List.of(1, 1, 2, -1));
        int[] picks = new int[count];
        for (int k = 0; k < count; k++) picks[k] = Math.floorMod(first + k * step - (step < 0 ? 1 : 0), 2 * width);
        return picks;
    }

    private Value fromVector(Value vector, int depth) {
        Type type = vector.type.scalar();
        if (type.isBool()) return b.emit(ANY, type, vector);
        if (type == Type.I32 && random.nextInt(3) == 0) {
            return b.emit(MASK_BITS, type, next(vector.type.withKind(Kind.BOOL), depth));
        }
        if (random.nextBoolean()) return b.emit(EXTRACT, type, random.nextInt(vector.type.lanes), null, vector);
        Op op = oneOf(type.isFloat() ? List.of(ADD, MIN, MAX) : List.of(ADD, MUL, MIN, MAX, AND, OR, XOR));
        return b.emit(REDUCE, type, 0, op, vector);
    }

    private Value permuted(Value vector, int depth) {
        Type indices = vector.type.withKind(vector.type.kind.bits == 64 ? Kind.I64 : Kind.I32);
        return b.emit(PERMUTE, vector.type, vector, b.op(AND, next(indices, depth), vector.type.lanes - 1));
    }

    private Value compressed(Value vector, Value mask) {
        Type lanes = vector.type.withKind(Kind.I32);
        Value count = b.emit(BROADCAST, lanes, b.op(BIT_COUNT, b.emit(MASK_BITS, Type.I32, mask)));
        return b.op(SELECT, b.op(LT, b.emit(IOTA, lanes), count), b.emit(COMPRESS, vector.type, vector, mask), vector);
    }

    /** Mixes every lane of a value into a 64-bit hash. */
    Value mix(Value hash, Value value) {
        if (value.type.isNarrow()) return mix(hash, b.emit(REINTERPRET, value.type.resliced(Kind.I64), value));
        if (value.type.lanes > 16) return mix(hash, narrow.bitsOf(value, number(value.type.lanes)));
        if (value.type.isVector() && value.type.isBool()) return mix(hash, b.emit(MASK_BITS, Type.I32, value));
        if (value.type.isVector()) {
            Value mixed = hash;
            for (int lane = 0; lane < value.type.lanes; lane++) {
                mixed = mix(mixed, b.emit(EXTRACT, value.type.scalar(), lane, null, value));
            }
            return mixed;
        }
        Value bits = value.type.isBool() ? b.op(SELECT, value, b.i32(1), b.i32(0)) : value;
        if (value.type.isFloat())
            bits = b.convert(BITCAST, value.type == Type.F32 ? Kind.I32 : Kind.I64, withoutNaN(value));
        return b.op(ADD, b.op(MUL, hash, 1_000_003), b.convert(CONVERT, Kind.I64, bits));
    }
}
