package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;

/** Selects changes of kind. The hardware turns a float that fits no integer into the minimum; Java saturates. */
final class ConversionSelector {
    /** This immediate makes vcvtps2ph round to nearest. */
    private static final int TO_NEAREST = 0;

    private static final int MAX_LOGIC_DEPTH = 3;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskCompareSelector comparisons;
    private final ShuffleSelector shuffles;

    ConversionSelector(
            NodeBuilder code, OperandSelector in, MaskCompareSelector comparisons, ShuffleSelector shuffles) {
        this.code = code;
        this.in = in;
        this.comparisons = comparisons;
        this.shuffles = shuffles;
    }

    NodeInput select(Value value) {
        Value arg = value.args[0];

        return value.type.isVector() ? vector(value.op, value.type, arg) : scalar(value.op, value.type, arg);
    }

    private NodeInput scalar(Op op, Type to, Value arg) {
        Type from = arg.type;
        return switch (op) {
            case ZERO_EXTEND -> in.zeroExtended(arg);
            case BITCAST ->
                to.isFloat()
                        ? asFloat(to, arg, MAX_LOGIC_DEPTH)
                        : code.general(pick(to, VMOVD, VMOVQ), size(to), in.register(arg));
            case FROM_FLOAT16 -> code.vector(VCVTPH2PS, 16, code.vector(VMOVD, 4, in.source(arg)));
            case TO_FLOAT16 -> {
                Node half = code.vector(VCVTPS2PH, 16, in.register(arg), imm(TO_NEAREST));
                yield code.general(MOVSX_16, 4, code.general(VMOVD, 4, half));
            }
            default -> {
                if (from.isFloat()) yield to.isFloat() ? resizeFloat(to, in.register(arg)) : truncate(to, arg);
                if (to.isFloat()) {
                    // The instruction merges into its first source; a zero there is ready at once.
                    VirtualRegister result = code.variable(Bank.VECTOR, size(to));
                    VirtualRegister zero = code.constant(Type.F64, 0);
                    yield code.node(
                            Form.PLAIN, pick(to, VCVTSI2SS, VCVTSI2SD), size(from), result, zero, in.source(arg));
                }
                yield code.general(isWide(to) ? MOVSXD : MOV, size(to), in.source(arg));
            }
        };
    }

    /** Logic on the bits of a float, as in {@code copySign}, is done in the registers where floats are. */
    private NodeInput asFloat(Type to, Value bits, int depth) {
        if (bits.op == Op.BITCAST) return in.register(bits.args[0]);
        if (bits.isConstant()) return code.constant(to, bits.imm);
        if (!isLogicOnFloat(bits, depth)) return code.vector(pick(to, VMOVD, VMOVQ), size(to), in.source(bits));
        Mnemonic logic = switch (bits.op) {
            case AND -> pick(to, VANDPS, VANDPD);
            case OR -> pick(to, VORPS, VORPD);
            default -> pick(to, VXORPS, VXORPD);
        };
        return code.vector(logic, 16, asFloat(to, bits.args[0], depth - 1), asFloat(to, bits.args[1], depth - 1))
                .commute();
    }

    private boolean isLogicOnFloat(Value bits, int depth) {
        boolean isLogic = bits.op == Op.AND || bits.op == Op.OR || bits.op == Op.XOR;
        if (depth == 0 || !isLogic || !in.isPrivate(bits)) return false;
        for (Value arg : bits.args) if (arg.op == Op.BITCAST || isLogicOnFloat(arg, depth - 1)) return true;
        return false;
    }

    private Node resizeFloat(Type to, VirtualRegister x) {
        return code.vector(pick(to, VCVTSD2SS, VCVTSS2SD), size(to), x, x);
    }

    private Node truncate(Type to, Value arg) {
        Mnemonic mnemonic = pick(arg.type, VCVTTSS2SI, VCVTTSD2SI);
        return code.node(Form.TRUNCATE, mnemonic, size(to), code.variable(Bank.GENERAL, size(to)), in.register(arg))
                .numbered(size(arg.type));
    }

    private NodeInput vector(Op op, Type to, Value arg) {
        Type from = arg.type;
        int size = Math.max(size(to), size(from));
        return switch (op) {
            case ZERO_EXTEND -> code.vector(VPMOVZXDQ, size, in.source(arg));
            case FROM_FLOAT16 -> {
                boolean isPacked = in.isMovableLoad(arg) && arg.access().element().bytes == 2;
                NodeInput halves = isPacked ? in.addresses.of(arg) : shuffles.narrow(in.register(arg), size, 2);
                yield code.vector(VCVTPH2PS, size, halves);
            }
            case TO_FLOAT16 ->
                code.vector(VPMOVSXWD, size, code.vector(VCVTPS2PH, size, in.register(arg), imm(TO_NEAREST)));
            default -> {
                if (from.isFloat() && to.isInteger()) yield truncateVector(to, from, in.register(arg));
                if (from.isInteger() && to.isInteger() && !isWide(to)) yield code.lowHalves(size, in.register(arg));
                yield code.vector(direct(to, from), size, in.source(arg));
            }
        };
    }

    private static Mnemonic direct(Type to, Type from) {
        if (to.isInteger()) return VPMOVSXDQ;
        if (from.isFloat()) return pick(to, VCVTPD2PS, VCVTPS2PD);
        return isWide(from) ? pick(to, VCVTQQ2PS, VCVTQQ2PD) : pick(to, VCVTDQ2PS, VCVTDQ2PD);
    }

    private Node truncateVector(Type to, Type from, VirtualRegister x) {
        if (isWide(to) && !isWide(from)) {
            return truncateVector(
                    to,
                    from.withKind(Kind.F64),
                    code.vector(VCVTPS2PD, size(to), x).value());
        }
        int size = size(from);
        VirtualRegister ordered =
                comparisons.floats(from, x, x, MaskCompareSelector.ORDERED).value();
        boolean narrows = isWide(from) && !isWide(to);
        Mnemonic convert = narrows ? VCVTTPD2DQ : pick(from, VCVTTPS2DQ, VCVTTPD2QQ);
        // A double holds the largest int exactly, so it can be clamped first.
        NodeInput clamped = narrows ? code.vector(VMINPD, size, x, number(from, Integer.MAX_VALUE)) : x;
        Node converted = code.hasEvex
                ? code.vector(convert, size, clamped).zeroing(ordered)
                : code.vector(convert, size, code.vector(VANDPS, size, clamped, ordered));
        if (narrows) return converted;
        VirtualRegister limit = number(from, isWide(to) ? 0x1p63 : 0x1p31);
        VirtualRegister isTooLarge = comparisons
                .floats(from, x, limit, MaskCompareSelector.GREATER_OR_EQUAL)
                .value();
        if (!code.hasEvex) return code.vector(VPXOR, size, converted, isTooLarge);
        VirtualRegister max = code.constant(to, isWide(to) ? Long.MAX_VALUE : Integer.MAX_VALUE);
        return code.vector(pick(to, VPBLENDMD, VPBLENDMQ), size, converted, max).under(isTooLarge);
    }

    private VirtualRegister number(Type type, double value) {
        return code.constant(type, Evaluator.fromDouble(type.kind, value));
    }
}
