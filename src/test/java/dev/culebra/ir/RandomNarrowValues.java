package dev.culebra.ir;

import static dev.culebra.ir.Op.*;

import dev.culebra.properties.Choices;
import java.util.List;
import java.util.function.Supplier;

/** The part of {@link RandomValues} that has to do with lanes of bytes and shorts. */
final class RandomNarrowValues {
    private static final List<Op> UNARY = List.of(NEG, ABS, NOT, BIT_COUNT);
    private static final List<Op> BINARY = List.of(
            ADD,
            ADD,
            SUB,
            MUL,
            AND,
            OR,
            XOR,
            MIN,
            MAX,
            MIN_UNSIGNED,
            MAX_UNSIGNED,
            ADD_SATURATED,
            ADD_SATURATED_UNSIGNED,
            SUB_SATURATED,
            SUB_SATURATED_UNSIGNED,
            AVERAGE_UNSIGNED);

    private final Choices random;
    private final Builder b;
    private final RandomValues values;

    RandomNarrowValues(Choices random, Builder b, RandomValues values) {
        this.random = random;
        this.b = b;
        this.values = values;
    }

    /** Emits a vector of narrow lanes. */
    Value number(Type type, int depth) {
        Supplier<Value> same = () -> values.next(type, depth);
        Supplier<Value> right = () -> random.nextInt(3) == 0 ? values.constant(type) : same.get();
        Type wider = type.resliced(Kind.integers(2 * type.kind.bits));
        return switch (random.nextInt(16)) {
            case 0, 1 -> b.op(SELECT, values.next(type.withKind(Kind.BOOL), depth), right.get(), right.get());
            case 2 -> b.op(values.oneOf(UNARY), same.get());
            case 3, 4 -> b.op(random.oneOf(SHL, SHR, USHR), same.get(), random.nextInt(20));
            case 5 -> b.emit(BROADCAST, type, values.next(Type.I32, depth));
            case 6 -> b.emit(VECTOR, type, 0, random.ints(type.lanes, -300, 300).toArray());
            case 7 ->
                b.emit(random.oneOf(PACK, PACK_UNSIGNED), type, values.next(wider, depth), values.next(wider, depth));
            case 8 ->
                type.kind == Kind.I8
                        ? b.emit(LOOK_UP, type, same.get(), right.get())
                        : b.op(random.oneOf(MUL_HIGH, MUL_HIGH_UNSIGNED), same.get(), right.get());
            case 9, 10 -> resliced(type, depth);
            default -> b.op(values.oneOf(BINARY), same.get(), right.get());
        };
    }

    /** Emits a vector of integers from vectors of the same size, whose lanes may be of another width. */
    Value resliced(Type type, int depth) {
        Type source = type.resliced(type.kind == Kind.I64 ? Kind.I8 : Kind.I16);
        if (!type.isNarrow() && random.nextInt(3) == 0) {
            Op op = type.kind == Kind.I64 ? SUM_DISTANCES : DOT_PAIRS;
            return b.emit(op, type, values.next(source, depth), values.next(source, depth));
        }
        if (type.kind != Kind.I64 && random.nextInt(3) == 0) {
            return b.emit(ZIP, type, random.nextInt(2), null, values.next(type, depth), values.next(type, depth));
        }
        return b.emit(REINTERPRET, type, values.next(type.resliced(Kind.integers(8 << random.nextInt(4))), depth));
    }

    /** Gives a mask as an I64 that shows each of its lanes. */
    Value bitsOf(Value mask, Type lanes) {
        Value ones = b.op(SELECT, mask, b.constant(lanes, -1), b.constant(lanes, 0));
        return b.emit(SIGN_BITS, Type.I64, b.emit(REINTERPRET, lanes.resliced(Kind.I8), ones));
    }
}
