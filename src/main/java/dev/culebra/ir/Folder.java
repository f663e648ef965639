package dev.culebra.ir;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Simplifies an instruction as it is emitted, to exactly the same result. Rewriting ends by this law: a rule gives an
 * existing value, or ops on operands defined strictly earlier, or the one normal form of its op (constants on the
 * right, {@code x + -c} for {@code x - c}, a shift for a power of two).
 *
 * <p>Rules that depend on what a value can be, such as division by a constant, are in the optimiser.
 */
final class Folder {
    private final Builder b;
    private final IntegerRules integers;
    private final FloatRules floats;
    private final LogicRules logic;

    Folder(Builder builder) {
        b = builder;
        integers = new IntegerRules(builder);
        floats = new FloatRules(builder);
        logic = new LogicRules(builder);
    }

    /** Gives a value equal to the instruction, or null to emit it as it is. */
    @Nullable
    Value fold(Op op, Type type, long imm, @Nullable Object aux, Value[] args) {
        if (op.isLanewise()) return foldLanewise(op, type, args);
        return aux instanceof Access access ? foldAccess(op, type, access, args) : foldAcrossLanes(op, type, imm, args);
    }

    private @Nullable Value foldLanewise(Op op, Type type, Value[] args) {
        Value x = args[0];
        Value y = args[Math.min(1, args.length - 1)];
        Value last = args[args.length - 1];
        if (x.isConstant() && y.isConstant() && last.isConstant()) {
            if (op.trapsOnZero(type) && y.imm == 0) return null;
            return b.constant(type, Evaluator.evaluate(op, type.kind, last.type.kind, x.imm, y.imm, last.imm));
        }
        if (op.isCommutative() && x.isConstant()) return b.emit(op, type, y, x);
        if (op == Op.SELECT && x.isConstant()) return x.imm != 0 ? y : last;
        boolean hasScalars = type.isVector() && !last.type.isNarrow();
        if (hasScalars && isUniform(x) && isUniform(y) && isUniform(last)) return onceForAllLanes(op, type, args);
        if (op == Op.SELECT) return logic.select(x, y, last);
        if (x.type.isBool()) return logic.combine(op, x, y);
        Value chosen = args.length < 3 ? logic.throughChoice(op, type, args) : null;
        if (chosen != null) return chosen;
        if (op == Op.CONVERT) return convert(type, x);
        if (op == Op.BITCAST) return x.op == Op.BITCAST ? x.args[0] : null;
        if (x.type.isFloat()) return op.isComparison() ? floats.compare(op, x, y) : floats.arithmetic(op, x, y, last);
        return op.isComparison() ? integers.compare(op, x, y) : integers.arithmetic(op, x, y);
    }

    private static boolean isUniform(Value vector) {
        return vector.isConstant() || vector.op == Op.BROADCAST;
    }

    private Value laneOf(Value uniform) {
        return uniform.isConstant() ? b.constant(uniform.type.scalar(), uniform.imm) : uniform.args[0];
    }

    private Value onceForAllLanes(Op op, Type type, Value[] args) {
        Value[] lanes = new Value[args.length];
        for (int k = 0; k < args.length; k++) lanes[k] = laneOf(args[k]);
        return b.emit(Op.BROADCAST, type, b.emit(op, type.scalar(), lanes));
    }

    private @Nullable Value convert(Type type, Value x) {
        if (x.type == type) return x;
        if (x.op == Op.CONVERT && isLossless(x)) return b.convert(Op.CONVERT, type.kind, x.args[0]);
        if (x.type.kind == Kind.I64 && type.kind == Kind.I32) return integers.truncate(x);
        return x.type.kind == Kind.F64 && type.kind == Kind.F32 ? floats.narrow(x) : null;
    }

    private static boolean isLossless(Value conversion) {
        Kind from = conversion.args[0].type.kind;
        return conversion.type.kind == Kind.F64
                ? from.bits == 32
                : conversion.type.kind == Kind.I64 && from == Kind.I32;
    }

    private @Nullable Value foldAcrossLanes(Op op, Type type, long imm, Value[] args) {
        return switch (op) {
            case BROADCAST -> args[0].isConstant() ? b.constant(type, args[0].imm) : null;
            case ANY -> isUniform(args[0]) ? laneOf(args[0]) : null;
            case MASK_BITS ->
                args[0].isConstant() ? b.constant(type, (args[0].imm << args[0].type.lanes) - args[0].imm) : null;
            case REINTERPRET -> reinterpret(type, args[0]);
            case EXTRACT -> extract(type, args[0], imm);
            case COMPRESS -> args[1].isConstant() || isUniform(args[0]) ? args[0] : null;
            default -> null;
        };
    }

    private @Nullable Value reinterpret(Type type, Value vector) {
        if (vector.type == type) return vector;
        if (vector.op == Op.REINTERPRET) return b.emit(Op.REINTERPRET, type, vector.args[0]);
        if (!vector.isConstant()) return null;
        long word = vector.type.kind.repeat(vector.imm);
        return type.kind.repeat(word) == word ? b.constant(type, word) : null;
    }

    private @Nullable Value extract(Type type, Value vector, long lane) {
        if (isUniform(vector)) return laneOf(vector);
        if (vector.op == Op.IOTA) return b.constant(type, lane);
        if (vector.op != Op.INSERT) return null;
        return vector.imm == lane ? vector.args[1] : null;
    }

    private @Nullable Value foldAccess(Op op, Type type, Access access, Value[] args) {
        int unmasked = op == Op.LOAD ? 2 : 3;
        if (args.length > unmasked && args[unmasked].isConstant()) {
            if (args[unmasked].imm != 0) return b.emit(op, type, 0, access, Arrays.copyOf(args, unmasked));
            return op == Op.LOAD ? b.constant(type, 0) : args[unmasked];
        }
        if (op == Op.LOAD) return args.length == unmasked && !type.isVector() ? lookUp(access, args[0], args[1]) : null;
        Value uncut = IntegerRules.withoutCutTo(access.element().bytes * Byte.SIZE, args[2]);
        if (uncut == args[2]) return null;
        Value[] simpler = args.clone();
        simpler[2] = uncut;
        return b.emit(op, type, 0, access, simpler);
    }

    private @Nullable Value lookUp(Access access, Value memory, Value index) {
        if (memory.op != Op.TABLE || !index.isConstant()) return null;
        Table table = memory.table();
        Element element = access.element();
        long offset = index.imm * access.scale() + access.displacement();
        long entry = offset / element.bytes;
        boolean isWhole = element.bytes == table.element.bytes && offset % element.bytes == 0;
        if (!isWhole || entry < 0 || entry >= table.length()) return null;
        return b.constant(Type.of(element.kind, 1), element.cut(table.get((int) entry)));
    }
}
