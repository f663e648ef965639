package dev.culebra.vector.narrow;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.narrow.Dataflow.LeafKind;
import dev.culebra.vector.narrow.Dataflow.Origin;
import dev.culebra.vector.narrow.Idioms.Idiom;
import dev.culebra.vector.narrow.Idioms.IdiomForm;
import java.util.HashMap;
import java.util.Map;

/**
 * Emits the vector form of expressions in one trip, as their users ask for them. Each is computed in the width that
 * {@link LaneWidths} chooses, and then widened or packed to the user's.
 */
final class NarrowValues {
    final Parts parts;
    final Streams streams;
    final LaneWidths widths;
    private final Builder b;
    private final Dataflow flow;
    private final ValueRanges ranges;
    private final Scalars scalars;
    private final ByteTables tables;
    private Map<Long, Value[]> computed = new HashMap<>();
    private Map<Value, Value> uniform = new HashMap<>();

    private final Map<Value, Value[]> variables = new HashMap<>();

    /** The trip starts {@code skipped} iterations after the one for which {@code scalars} has the closed values. */
    NarrowValues(LaneWidths widths, Parts parts, Scalars scalars, int skipped, ByteTables tables) {
        this.widths = widths;
        this.parts = parts;
        this.scalars = scalars;
        this.tables = tables;
        b = parts.b;
        flow = widths.flow;
        ranges = widths.ranges;
        streams = new Streams(flow, parts, scalars, skipped, widths.narrowest);
    }

    void bind(Value variable, Value[] lanes) {
        variables.put(variable, lanes);
    }

    /** Emits a uniform expression as a scalar. */
    Value scalar(Value value) {
        if (value.isConstant()) return b.constant(value.type, value.imm);
        Value result = uniform.get(value);
        if (result != null) return result;
        if (value.op == Op.INPUT) {
            Value source = flow.originOf(value).value();
            result = flow.originOf(value).kind() == LeafKind.REPEATED
                    ? b.load(source.access(), scalars.get(source.memory()), scalars.get(source.index()))
                    : scalars.get(source);
        } else {
            Value[] args = new Value[value.args.length];
            for (int k = 0; k < args.length; k++) args[k] = scalar(value.args[k]);
            result = b.emit(value.op, value.type, args);
        }
        uniform.put(value, result);
        return result;
    }

    /** Gives lanes of some width, with all their bits right. */
    Value[] lanes(Value value, int width) throws Obstacle {
        return lanes(value, width, width);
    }

    /** Gives lanes of some width, whose low {@code demanded} bits are the number's. The other bits may be anything. */
    Value[] lanes(Value value, int demanded, int width) throws Obstacle {
        if (width > Integer.SIZE) throw new Obstacle("it needs lanes of 64 bits");
        if (demanded <= 0) return parts.constant(0, width);
        if (flow.isUniform(value)) return parts.broadcast(scalar(value), width);
        int own = widths.of(value, demanded);
        if (own <= width) {
            boolean extendsSign = demanded > own && ranges.of(value).low() < 0;
            return parts.widen(compute(value, Math.min(demanded, own), own), width, extendsSign);
        }
        // Packing saturates, so it needs no mask if the wide lanes hold the whole number and it fits.
        boolean fits = ranges.width(value) <= width && widths.of(value, own) == own;
        return fits
                ? parts.saturate(
                        compute(value, own, own), width, ranges.of(value).low() < 0)
                : parts.truncate(compute(value, demanded, own), width);
    }

    /** Gives a condition as masks for lanes of some width. */
    Value[] mask(Value condition, int width) throws Obstacle {
        if (flow.isUniform(condition)) return parts.broadcast(scalar(condition), width);
        if (condition.op == Op.NOT) return parts.apply(Op.NOT, mask(condition.args[0], width));
        int own = widths.exact(condition);
        return parts.resize(compute(condition, own, own), width);
    }

    private Value[] compute(Value value, int demanded, int width) throws Obstacle {
        if (width > Integer.SIZE) throw new Obstacle("it needs lanes of 64 bits");
        long key = LaneWidths.key(value, demanded) << Byte.SIZE | width;
        Value[] result = computed.get(key);
        if (result == null) {
            result = value.type.isBool() ? condition(value, width) : number(value, demanded, width);
            computed.put(key, result);
        }
        return result;
    }

    private Value[] condition(Value value, int width) throws Obstacle {
        if (value.op == Op.INPUT) throw new Obstacle("it carries a condition");
        Value[][] operands = operands(value, width, width);
        if (!value.op.isComparison() || value.args[0].type.isFloat()) return parts.apply(value.op, operands);
        if (!needsUnsigned(value, width)) return parts.apply(value.op, operands);
        if (value.op == Op.LE) return parts.apply(Op.NOT, parts.apply(Op.BELOW, operands[1], operands[0]));
        return parts.apply(value.op == Op.LT ? Op.BELOW : value.op, operands);
    }

    private boolean needsUnsigned(Value ordering, int width) {
        return !ranges.fits(ordering.args[0], width, true) || !ranges.fits(ordering.args[1], width, true);
    }

    private Value[][] operands(Value value, int demanded, int width) throws Obstacle {
        Value[][] operands = new Value[value.args.length][];
        for (int k = 0; k < operands.length; k++) {
            Value arg = value.args[k];
            operands[k] = arg.type.isBool() ? mask(arg, width) : lanes(arg, demanded, width);
        }
        return operands;
    }

    private Value[] number(Value value, int demanded, int width) throws Obstacle {
        Value[] bound = variables.get(value);
        if (bound != null) return bound;
        if (value.op == Op.INPUT) return leaf(flow.originOf(value), width);
        if (value.op == Op.LOAD) return value.imm > ByteTables.MAX_ENTRIES ? gather(value) : lookUp(value, width);
        if (flow.shortcuts.contains(value)) return shortcut(value, demanded, width);
        Idiom idiom = value.type.isInteger() ? widths.idioms.find(value, demanded) : null;
        if (idiom != null && idiom.bits() == width) return new IdiomEmitter(this, idiom).emit(value);
        if (LaneWidths.looksOnlyDown(value)) return lowBits(value, demanded, width);
        Value last = value.args[value.args.length - 1];
        if ((value.op == Op.SHR || value.op == Op.USHR) && last.isConstant()) return shiftRight(value, demanded, width);
        Value[][] operands = operands(value, width, width);
        if ((value.op == Op.MIN || value.op == Op.MAX) && value.type.isInteger() && needsUnsigned(value, width)) {
            return parts.apply(value.op == Op.MIN ? Op.MIN_UNSIGNED : Op.MAX_UNSIGNED, operands);
        }
        return value.type.kind == last.type.kind
                ? parts.apply(value.op, operands)
                : parts.convert(value.op, value.type.kind, operands[0]);
    }

    private Value[] leaf(Origin origin, int width) throws Obstacle {
        if (origin.kind() == LeafKind.VARIABLE) throw new Obstacle("it reads what it carries", origin.value());
        if (origin.kind() == LeafKind.SEQUENCE) {
            Value[] offsets = parts.apply(Op.MUL, streams.numbering(width), origin.stride());
            return parts.apply(Op.ADD, parts.broadcast(scalars.get(origin.value()), width), offsets);
        }
        Value[] elements = streams.load(origin);
        return origin.value().type.isFloat() ? parts.convert(Op.BITCAST, Kind.F32, elements) : elements;
    }

    private Value[] gather(Value load) throws Obstacle {
        if (!ranges.staysInTable(load)) throw new Obstacle("a table is not small");
        Value[] entries = lanes(load.index(), Integer.SIZE).clone();
        for (int p = 0; p < entries.length; p++) entries[p] = b.load(load.access(), scalar(load.memory()), entries[p]);
        return entries;
    }

    private Value[] shortcut(Value select, int demanded, int width) throws Obstacle {
        Value[] others = parts.apply(Op.NOT, mask(select.args[0], widths.exact(select.args[0])));
        Diamond all = Diamond.likely(b, b.op(Op.NOT, b.emit(Op.ANY, Type.BOOL, parts.combine(Op.OR, others))));
        // What one arm computes is of no use after it.
        Map<Long, Value[]> before = new HashMap<>(computed);
        Map<Value, Value> scalarsBefore = new HashMap<>(uniform);
        for (int arm = 1; arm <= 2; arm++) {
            if (arm == 1 ? all.enterThen() : all.enterElse()) all.give(lanes(select.args[arm], demanded, width));
            computed = new HashMap<>(before);
            uniform = new HashMap<>(scalarsBefore);
        }
        return all.join();
    }

    private Value[] lookUp(Value load, int width) throws Obstacle {
        Value indices = lanes(load.index(), Byte.SIZE)[0];
        Value memory = flow.originOf(load.memory()).value();
        Value[][] planes = new Value[width / Byte.SIZE][];
        for (int k = 0; k < planes.length; k++)
            planes[k] = new Value[] {tables.lookUp(parts, memory, load, k * Byte.SIZE, indices)};
        if (planes.length == 1) return planes[0];
        Value[] low = parts.join(planes[0], planes[1]);
        return planes.length == 2 ? low : parts.join(low, parts.join(planes[2], planes[3]));
    }

    private Value[] lowBits(Value value, int demanded, int width) throws Obstacle {
        int passed = LaneWidths.passedDown(value, demanded);
        if (passed <= 0) return parts.constant(0, width);
        boolean isLongProduct = value.op == Op.MUL && demanded > Short.SIZE;
        Idiom shorts = isLongProduct ? widths.idioms.onNarrow(IdiomForm.SCALED, value.args[0], value.args[1]) : null;
        if (shorts != null && widths.exact(shorts.x()) <= Short.SIZE && widths.exact(shorts.y()) <= Short.SIZE) {
            return new IdiomEmitter(this, shorts).wholeProduct();
        }
        return switch (value.op) {
            case CONVERT, ZERO_EXTEND -> lanes(value.args[0], passed, width);
            case SHL -> parts.apply(Op.SHL, lanes(value.args[0], passed, width), value.args[1].imm);
            case SIGN_EXTEND_8, SIGN_EXTEND_16 -> {
                Value[] x = lanes(value.args[0], passed, width);
                yield passed == demanded
                        ? x
                        : parts.apply(Op.SHR, parts.apply(Op.SHL, x, width - passed), width - passed);
            }
            // The bits of a mask that are not demanded of the other operand must still clear it.
            case AND -> parts.apply(Op.AND, lanes(value.args[0], passed, width), lanes(value.args[1], demanded, width));
            default -> parts.apply(value.op, operands(value, passed, width));
        };
    }

    /** Shifts in either the demanded bits, if the lanes have them, or what lies above a number that they hold whole. */
    private Value[] shiftRight(Value shift, int demanded, int width) throws Obstacle {
        Value x = shift.args[0];
        int count = (int) shift.args[1].imm;
        if (demanded + count <= width) return parts.apply(Op.USHR, lanes(x, demanded + count, width), count);
        boolean isSigned = ranges.of(x).low() < 0 && (shift.op == Op.SHR || width < x.type.kind.bits);
        if (count >= width && !isSigned) return parts.constant(0, width);
        return parts.apply(isSigned ? Op.SHR : Op.USHR, lanes(x, width), Math.min(count, width - 1));
    }
}
