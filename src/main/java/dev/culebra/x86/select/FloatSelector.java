package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.packedSize;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.FusedMnemonics;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;

/** Selects floating-point arithmetic, scalar and vector. */
final class FloatSelector {

    // The immediates of vroundps; 8 keeps it from signalling an inexact result.
    private static final int TO_NEAREST = 8;
    private static final int DOWN = 9;
    private static final int UP = 10;
    /** This immediate makes vrangeps give the maximum, with 0.0 above -0.0. */
    private static final int RANGE_MAX = 5;

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskCompareSelector comparisons;

    FloatSelector(NodeBuilder code, OperandSelector in, MaskCompareSelector comparisons) {
        this.code = code;
        this.in = in;
        this.comparisons = comparisons;
    }

    Node select(Value value) {
        Type type = value.type;
        int size = size(type);
        Value a = value.args[0];
        Value b = value.args[Math.min(1, value.args.length - 1)];
        long sign = type.kind.min();
        return switch (value.op) {
            case ADD ->
                code.vector(pick(type, VADDSS, VADDSD, VADDPS, VADDPD), size, in.commuted(a, b))
                        .commute();
            case MUL ->
                code.vector(pick(type, VMULSS, VMULSD, VMULPS, VMULPD), size, in.commuted(a, b))
                        .commute();
            case SUB -> code.vector(pick(type, VSUBSS, VSUBSD, VSUBPS, VSUBPD), size, in.register(a), in.source(b));
            case DIV -> code.vector(pick(type, VDIVSS, VDIVSD, VDIVPS, VDIVPD), size, in.register(a), in.source(b));
            case NEG -> bitwise(VXORPS, VXORPD, type, in.register(a), code.constant(type, sign));
            case ABS -> bitwise(VANDPS, VANDPD, type, in.register(a), code.constant(type, ~sign));
            case MIN -> min(type, a, b);
            case MAX -> max(type, a, b);
            case FMA -> fused(type, a, b, value.args[2]);
            case SQRT -> {
                Mnemonic mnemonic = pick(type, VSQRTSS, VSQRTSD, VSQRTPS, VSQRTPD);
                // A scalar instruction merges into its first source; with the operand there, it waits for nothing else.
                yield type.isVector()
                        ? code.vector(mnemonic, size, in.source(a))
                        : code.vector(mnemonic, size, in.register(a), in.register(a));
            }
            case FLOOR -> round(type, a, DOWN);
            case CEIL -> round(type, a, UP);
            case RINT -> round(type, a, TO_NEAREST);
            default -> throw new IllegalArgumentException(value.op + " on " + type);
        };
    }

    private Node bitwise(Mnemonic ps, Mnemonic pd, Type type, NodeInput a, NodeInput b) {
        return code.vector(pick(type, ps, pd), packedSize(type), a, b).commute();
    }

    private Node round(Type type, Value a, int mode) {
        Mnemonic mnemonic = code.hasEvex
                ? pick(type, VRNDSCALESS, VRNDSCALESD, VRNDSCALEPS, VRNDSCALEPD)
                : pick(type, VROUNDSS, VROUNDSD, VROUNDPS, VROUNDPD);
        return type.isVector()
                ? code.vector(mnemonic, size(type), in.source(a), imm(mode))
                : code.vector(mnemonic, size(type), in.register(a), in.register(a), imm(mode));
    }

    /** Computes {@code a < b ? a : b}. */
    Node lesser(Type type, NodeInput a, NodeInput b) {
        return code.vector(pick(type, VMINSS, VMINSD, VMINPS, VMINPD), size(type), a, b);
    }

    /** Computes {@code a > b ? a : b}. */
    Node greater(Type type, NodeInput a, NodeInput b) {
        return code.vector(pick(type, VMAXSS, VMAXSD, VMAXPS, VMAXPD), size(type), a, b);
    }

    /**
     * Selects Java's minimum. The two orders differ only for a NaN or two zeros, and then "or" keeps the NaN or the
     * minus sign.
     */
    private Node min(Type type, Value a, Value b) {
        if (isOrdinary(b) || b.isConstant(0)) return lesser(type, in.register(b), in.source(a));
        VirtualRegister x = in.register(a);
        VirtualRegister y = in.register(b);
        return bitwise(VORPS, VORPD, type, lesser(type, x, y), lesser(type, y, x));
    }

    private Node max(Type type, Value a, Value b) {
        Mnemonic add = pick(type, VADDSS, VADDSD, VADDPS, VADDPD);
        VirtualRegister y = in.register(b);
        if (isOrdinary(b)) return greater(type, y, in.source(a));
        // Adding 0.0 turns -0.0 into 0.0.
        if (b.isConstant(0)) return code.vector(add, size(type), greater(type, y, in.source(a)), y);
        VirtualRegister x = in.register(a);
        Node unordered = comparisons.floats(type, x, y, MaskCompareSelector.UNORDERED);
        if (code.hasEvex) {
            Node ordered = code.vector(pick(type, VRANGEPS, VRANGEPD), packedSize(type), x, y, imm(RANGE_MAX));
            return code.vector(add, size(type), x, y).merging(unordered.value(), ordered.value());
        }
        Node ordered = bitwise(VANDPS, VANDPD, type, greater(type, x, y), greater(type, y, x));
        return bitwise(VORPS, VORPD, type, ordered, unordered);
    }

    /** Tells whether a value is a constant that is neither a zero nor a NaN. */
    private static boolean isOrdinary(Value value) {
        return value.isConstant() && Math.abs(Evaluator.toDouble(value.type.kind, value.imm)) > 0;
    }

    private Node fused(Type type, Value a, Value b, Value c) {
        boolean negatesProduct = (a.op == Op.NEG) != (b.op == Op.NEG);
        boolean subtracts = c.op == Op.NEG && !negatesProduct;
        Value[] values = {a.op == Op.NEG ? a.args[0] : a, b.op == Op.NEG ? b.args[0] : b, subtracts ? c.args[0] : c};
        Value[] written = {a, b, c};
        NodeInput[] operands = new NodeInput[values.length];
        boolean hasFolded = false;
        for (int k = 0; k < operands.length; k++) {
            boolean folds = !hasFolded && values[k] == written[k] && in.canFold(values[k]);
            operands[k] = folds ? in.source(values[k]) : in.register(values[k]);
            hasFolded |= folds;
        }
        FusedMnemonics orders =
                negatesProduct ? negatedProduct(type) : subtracts ? productMinus(type) : productPlus(type);
        return code.node(Form.FUSED, orders.order213(), size(type), code.variable(Bank.VECTOR, size(type)), operands)
                .with(orders)
                .tie(0b111);
    }

    private static FusedMnemonics productPlus(Type type) {
        return new FusedMnemonics(
                pick(type, VFMADD132SS, VFMADD132SD, VFMADD132PS, VFMADD132PD),
                pick(type, VFMADD213SS, VFMADD213SD, VFMADD213PS, VFMADD213PD),
                pick(type, VFMADD231SS, VFMADD231SD, VFMADD231PS, VFMADD231PD));
    }

    private static FusedMnemonics productMinus(Type type) {
        return new FusedMnemonics(
                pick(type, VFMSUB132SS, VFMSUB132SD, VFMSUB132PS, VFMSUB132PD),
                pick(type, VFMSUB213SS, VFMSUB213SD, VFMSUB213PS, VFMSUB213PD),
                pick(type, VFMSUB231SS, VFMSUB231SD, VFMSUB231PS, VFMSUB231PD));
    }

    private static FusedMnemonics negatedProduct(Type type) {
        return new FusedMnemonics(
                pick(type, VFNMADD132SS, VFNMADD132SD, VFNMADD132PS, VFNMADD132PD),
                pick(type, VFNMADD213SS, VFNMADD213SD, VFNMADD213PS, VFNMADD213PD),
                pick(type, VFNMADD231SS, VFNMADD231SD, VFNMADD231PS, VFNMADD231PD));
    }
}
