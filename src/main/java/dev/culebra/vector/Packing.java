package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs a loop of plain arithmetic on bytes or shorts without widening them: each 32-bit lane holds several elements.
 * That works where only the low bits of each result are stored, and those depend on low bits alone. A sum keeps carries
 * inside each element by adding without the top bits and putting those back with an exclusive or.
 */
final class Packing {
    private final Plan plan;
    private final int bits;
    /** The lowest bit of every element in a lane. */
    private final long ones;

    private Packing(Plan plan, int bits) {
        this.plan = plan;
        this.bits = bits;
        ones = 0xffffffffL / ((1L << bits) - 1);
    }

    /** Null unless the fast loop can be run so. */
    static @Nullable Packing of(Plan plan, int strips) {
        if (plan.footprint.cells.isEmpty() || !plan.recurrences.isEmpty()) return null;
        Value store = plan.footprint.cells.get(0).store;
        int bytes = store.op == Op.STORE ? store.access().element().bytes : Integer.BYTES;
        if (bytes >= Integer.BYTES || strips * bytes % Integer.BYTES != 0) return null;
        Packing packing = new Packing(plan, bytes * Byte.SIZE);
        for (Value value : plan.body.values) if (plan.isInFastTrip(value) && !packing.supports(value)) return null;
        return packing;
    }

    private boolean supports(Value value) {
        if (value.isAccess()) {
            boolean isReadBack = value.op == Op.LOAD && plan.footprint.cellReadBy(value) != null;
            boolean isStream =
                    plan.isAdjacent(value) && plan.shapes.of(value.index()).isClosed();
            return isStream
                    && !isReadBack
                    && plan.shapes.of(value.memory()).isInvariant()
                    && value.access().element().bytes * Byte.SIZE == bits
                    && (value.op == Op.LOAD || isPackable(value.data()));
        }
        if (value.type != Type.I32) return false;
        for (Value arg : value.args) if (!isPackable(arg)) return false;
        return switch (value.op) {
            case ADD, SUB, NEG, AND, OR, XOR, NOT, SIGN_EXTEND_16 -> true;
            case SIGN_EXTEND_8 -> bits == Byte.SIZE;
            case MUL -> bits == Short.SIZE;
            case SHL -> isShort(value.args[1]);
            case SHR, USHR -> isShort(value.args[1]) && (isUnsigned(value.args[0]) || isSignedShift(value));
            default -> false;
        };
    }

    private boolean isPackable(Value value) {
        return plan.shapes.of(value).isInvariant() || plan.shapes.of(value).varies();
    }

    private boolean isShort(Value count) {
        return count.isConstant() && count.imm >= 0 && count.imm < bits;
    }

    /** Whether all bits above the element's are zero. */
    private boolean isUnsigned(Value value) {
        if (value.op == Op.LOAD)
            return value.access().element() == Element.U8 || value.access().element() == Element.U16;
        return value.op == Op.AND && value.args[1].isConstant() && value.args[1].imm >>> bits == 0;
    }

    /** Whether the bits that a shift to the right brings into the element are copies of its sign. */
    private boolean isSignedShift(Value shift) {
        Value value = shift.args[0];
        return value.op == Op.LOAD || value.op == (bits == Byte.SIZE ? Op.SIGN_EXTEND_8 : Op.SIGN_EXTEND_16);
    }

    void emit(Trip trip) {
        Builder b = trip.strips.b;
        Type type = trip.strips.type(Kind.I32);
        int vectors = trip.strips.count * bits / Integer.SIZE;
        Map<Cell, Value[]> stores = new HashMap<>();
        for (int v = 0; v < vectors; v++) {
            ValueMap<Value> packed = new ValueMap<>(plan.body);
            for (Value value : plan.body.values) {
                if (!plan.isInFastTrip(value)) continue;
                b.at(value.position);
                if (value.op == Op.STORE) {
                    Cell cell = plan.footprint.cellOf(value);
                    stores.putIfAbsent(cell, new Value[vectors]);
                    Objects.requireNonNull(stores.get(cell))[v] = operand(value.data(), packed, trip);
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
        for (Cell cell : plan.footprint.cells) {
            for (int v = 0; v < vectors; v++) {
                Value value = Objects.requireNonNull(stores.get(cell))[v];
                b.store(
                        asInts(cell.store, v, type),
                        trip.first.get(cell.memory()),
                        trip.first.get(cell.index()),
                        value);
            }
        }
    }

    private static Access asInts(Value access, int vector, Type type) {
        Access narrow = access.access().plus(vector * type.lanes * Integer.BYTES);
        return new Access(Element.I32, narrow.region(), narrow.scale(), narrow.displacement());
    }

    private Value operand(Value value, ValueMap<Value> packed, Trip trip) {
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
                if (isUnsigned(value.args[0])) yield shifted;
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
