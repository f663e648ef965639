package dev.culebra.vector.narrow;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.narrow.Dataflow.LeafKind;
import dev.culebra.vector.narrow.Idioms.Idiom;
import java.util.HashMap;
import java.util.Map;

/**
 * Chooses how wide the lanes are in which each expression is computed. Two things let an int do with fewer than 32
 * bits: its users <em>demand</em> only its low bits, or its range shows that the others repeat its sign or are zero.
 * The low bits of a sum or a product need only the low bits of its operands, so a demand passes down through them.
 */
final class LaneWidths {
    final Dataflow flow;
    final ValueRanges ranges;
    final Idioms idioms;

    /** Nothing is gained by starting in lanes narrower than the narrowest elements in memory. */
    final int narrowest;

    private final Map<Long, Integer> chosen = new HashMap<>();

    LaneWidths(Dataflow flow, ValueRanges ranges, int narrowest) {
        this.flow = flow;
        this.ranges = ranges;
        this.narrowest = narrowest;
        idioms = new Idioms(flow.b, ranges);
    }

    /** Gives a key for a value and a number of bits. */
    static long key(Value value, int bits) {
        return (long) value.id << Byte.SIZE | bits;
    }

    /** Gives the narrowest lane with so many bits. */
    static int holding(int bits) {
        return Math.max(Byte.SIZE, Integer.highestOneBit(2 * bits - 1));
    }

    /** Tells whether the low bits of an op's result need no more than as many low bits of its operands. */
    static boolean looksOnlyDown(Value value) {
        return switch (value.op) {
            case ADD, SUB, MUL, NEG, AND, OR, XOR, NOT, SELECT, SIGN_EXTEND_8, SIGN_EXTEND_16 -> value.type.isInteger();
            case CONVERT, ZERO_EXTEND -> value.type.isInteger() && value.args[0].type.isInteger();
            case SHL -> value.args[1].isConstant();
            default -> false;
        };
    }

    /** Gives how many low bits such an op demands of its operands; 0 or less if none. */
    static int passedDown(Value value, int demanded) {
        Value last = value.args[value.args.length - 1];
        return switch (value.op) {
            case AND ->
                last.isConstant() ? Math.min(demanded, Long.SIZE - Long.numberOfLeadingZeros(last.imm)) : demanded;
            case SHL -> demanded - (int) last.imm;
            case SIGN_EXTEND_8 -> Math.min(demanded, Byte.SIZE);
            case SIGN_EXTEND_16 -> Math.min(demanded, Short.SIZE);
            default -> demanded;
        };
    }

    /** Gives the width in which all of a value is best computed. */
    int exact(Value value) {
        return of(value, Long.SIZE);
    }

    /**
     * Gives the width in which the low bits of a number are best computed, or that of the lanes of a condition. It
     * holds either those bits or the number's range, and is over 32 if there is no such width.
     */
    int of(Value value, int demanded) {
        Integer width = chosen.get(key(value, demanded));
        if (width == null) {
            width = value.type.isBool() ? ofCondition(value) : ofNumber(value, demanded);
            chosen.put(key(value, demanded), width);
        }
        return width;
    }

    private int ofCondition(Value condition) {
        if (flow.isUniform(condition)) return narrowest;
        if (condition.op.isComparison()) return common(condition.args[0], condition.args[1]);
        int width = Long.SIZE;
        for (Value arg : condition.args) if (!flow.isUniform(arg)) width = Math.min(width, exact(arg));
        return width;
    }

    /** Gives the width in which two numbers can be ordered. */
    private int common(Value x, Value y) {
        int least = x.type.isInteger() ? ValueRanges.width(ranges.of(x).union(ranges.of(y))) : x.type.kind.bits;
        return Math.max(least, narrowestOperand(new Value[] {x, y}, Long.SIZE));
    }

    private int ofNumber(Value value, int demanded) {
        // A float is made from the whole of its operand.
        if (value.type.isFloat())
            return Math.max(value.type.kind.bits, value.args.length == 1 ? ranges.width(value.args[0]) : 0);
        int least = holding(Math.min(demanded, ranges.width(value)));
        if (value.op == Op.LOAD) return value.imm > ByteTables.MAX_ENTRIES ? value.type.kind.bits : least;
        if (flow.isUniform(value)) return least;
        if (flow.shortcuts.contains(value)) return Math.max(least, narrowest);
        if (value.op == Op.INPUT) {
            if (flow.delayed.containsKey(value)) return narrowest;
            Dataflow.Origin origin = flow.originOf(value);
            return origin.kind() == LeafKind.STREAM
                    ? origin.value().access().element().bytes * Byte.SIZE
                    : Math.max(least, narrowest);
        }
        Idiom idiom = idioms.find(value, demanded);
        if (idiom != null) return idiom.bits();
        Value x = value.args[0];
        Value y = value.args[value.args.length - 1];
        if (looksOnlyDown(value)) {
            int passed = passedDown(value, Math.min(demanded, least));
            // An op on operands that are wide anyway stays wide, so that only its result is packed.
            return passed <= 0 ? least : Math.max(least, narrowestOperand(value.args, passed));
        }
        return switch (value.op) {
            case SHR, USHR -> y.isConstant() ? Math.max(least, ofShift(value, demanded)) : value.type.kind.bits;
            case MIN, MAX -> common(x, y);
            case ABS -> Math.max(ValueRanges.signedWidth(ranges.of(x)), exact(x));
            case BIT_COUNT -> ranges.of(x).low() >= 0 ? exact(x) : value.type.kind.bits;
            default -> Math.max(value.type.kind.bits, x.type.kind.bits);
        };
    }

    private int ofShift(Value shift, int demanded) {
        Value x = shift.args[0];
        int reach = demanded + (int) shift.args[1].imm;
        boolean showsZeros = shift.op == Op.USHR && ranges.of(x).low() < 0 && reach > x.type.kind.bits;
        return showsZeros ? x.type.kind.bits : of(x, Math.min(reach, Long.SIZE));
    }

    /** Gives the least width among the operands that vary. A select between uniform values follows its condition. */
    private int narrowestOperand(Value[] args, int demanded) {
        int width = 0;
        for (Value arg : args) {
            if (flow.isUniform(arg) || arg.type.isBool()) continue;
            width = width == 0 ? of(arg, demanded) : Math.min(width, of(arg, demanded));
        }
        return width == 0 && args[0].type.isBool() ? exact(args[0]) : width;
    }
}
