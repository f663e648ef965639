package dev.culebra.vector.emit;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.analysis.ValueMap;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.plan.Packing;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Emits a trip with several bytes or shorts in each lane, as a {@link Packing} allows. A sum keeps carries inside each
 * element by adding without the top bits and putting those back with an exclusive or.
 */
final class PackedEmitter {
    private final LoopFacts facts;
    private final Packing packing;
    private final int bits;

    /** This has the lowest bit of every element in a lane. */
    private final long ones;

    PackedEmitter(LoopFacts facts, Packing packing) {
        this.facts = facts;
        this.packing = packing;
        bits = packing.bits;
        ones = 0xffffffffL / ((1L << bits) - 1);
    }

    void emit(VectorIteration trip) {
        Builder b = trip.strips.b;
        Type type = trip.strips.type(Kind.I32);
        int vectors = trip.strips.count * bits / Integer.SIZE;
        Map<StoreGroup, Value[]> stores = new HashMap<>();
        for (int v = 0; v < vectors; v++) {
            ValueMap<Value> packed = new ValueMap<>(facts.body);
            for (Value value : facts.body.values) {
                if (!facts.isInFastTrip(value)) continue;
                b.at(value.position);
                if (value.op == Op.STORE) {
                    StoreGroup group = facts.dependences.groupOf(value);
                    stores.putIfAbsent(group, new Value[vectors]);
                    Objects.requireNonNull(stores.get(group))[v] = operand(value.data(), packed, trip);
                } else if (value.op == Op.LOAD) {
                    Value memory = trip.first.get(value.memory());
                    packed.put(
                            value,
                            b.emit(Op.LOAD, type, 0, asInts(value, v, type), memory, trip.first.get(value.index())));
                } else {
                    Value x = operand(value.args[0], packed, trip);
                    packed.put(value, compute(b, value, x, operand(value.args[value.args.length - 1], packed, trip)));
                }
            }
        }
        for (StoreGroup group : facts.dependences.groups) {
            for (int v = 0; v < vectors; v++) {
                Value value = Objects.requireNonNull(stores.get(group))[v];
                b.store(
                        asInts(group.store, v, type),
                        trip.first.get(group.memory()),
                        trip.first.get(group.index()),
                        value);
            }
        }
    }

    private static Access asInts(Value access, int vector, Type type) {
        Access narrow = access.access().plus(vector * type.lanes * Integer.BYTES);
        return new Access(Element.I32, narrow.region(), narrow.scale(), narrow.displacement());
    }

    private Value operand(Value value, ValueMap<Value> packed, VectorIteration trip) {
        if (packed.has(value)) return packed.get(value);
        Builder b = trip.strips.b;
        return trip.strips.broadcast(b.op(Op.MUL, b.op(Op.AND, trip.first.get(value), (1L << bits) - 1), ones));
    }

    private Value compute(Builder b, Value value, Value x, Value y) {
        long element = (1L << bits) - 1;
        long count = value.args[value.args.length - 1].imm;
        return switch (value.op) {
            case AND, OR, XOR -> b.op(value.op, x, y);
            case NOT -> b.op(Op.NOT, x);
            case ADD -> add(b, x, y);
            case SUB -> subtract(b, x, y);
            case NEG -> subtract(b, b.constant(x.type, 0), x);
            case MUL -> {
                Value high = b.op(Op.MUL, b.op(Op.AND, x, ~element), b.op(Op.USHR, y, bits));
                yield b.op(Op.OR, b.op(Op.AND, b.op(Op.MUL, x, y), element), high);
            }
            case SHL -> b.op(Op.AND, b.op(Op.SHL, x, count), ones * (element << count & element));
            case SHR, USHR -> {
                Value shifted = b.op(Op.AND, b.op(Op.USHR, x, count), ones * (element >>> count));
                if (packing.isUnsigned(value.args[0])) yield shifted;
                // A top bit less itself shifted right is a run of ones from just below it.
                Value signs = b.op(Op.AND, x, tops());
                yield b.op(Op.OR, b.op(Op.OR, shifted, signs), b.op(Op.SUB, signs, b.op(Op.USHR, signs, count)));
            }
            default -> x;
        };
    }

    private long tops() {
        return ones << (bits - 1);
    }

    private Value add(Builder b, Value x, Value y) {
        Value low = b.op(Op.ADD, b.op(Op.AND, x, ~tops()), b.op(Op.AND, y, ~tops()));
        return b.op(Op.XOR, low, b.op(Op.AND, b.op(Op.XOR, x, y), tops()));
    }

    private Value subtract(Builder b, Value x, Value y) {
        Value low = b.op(Op.SUB, b.op(Op.OR, x, tops()), b.op(Op.AND, y, ~tops()));
        return b.op(Op.XOR, low, b.op(Op.AND, b.op(Op.NOT, b.op(Op.XOR, x, y)), tops()));
    }
}
