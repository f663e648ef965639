package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.VirtualRegister;

/**
 * Selects ops on lanes of bytes and shorts. No instruction shifts or multiplies bytes, so those go by way of shorts.
 */
final class NarrowSelector {
    private final NodeBuilder code;
    private final OperandSelector in;
    private final IntegerVectorSelector integers;

    NarrowSelector(NodeBuilder code, OperandSelector in, IntegerVectorSelector integers) {
        this.code = code;
        this.in = in;
        this.integers = integers;
    }

    Node laneWise(Value value) {
        boolean isBytes = value.type.kind == Kind.I8;
        return switch (value.op) {
            case ABS -> code.vector(isBytes ? VPABSB : VPABSW, size(value.type), in.source(value.args[0]));
            case MIN -> binary(isBytes ? VPMINSB : VPMINSW, value);
            case MAX -> binary(isBytes ? VPMAXSB : VPMAXSW, value);
            case MIN_UNSIGNED -> binary(isBytes ? VPMINUB : VPMINUW, value);
            case MAX_UNSIGNED -> binary(isBytes ? VPMAXUB : VPMAXUW, value);
            case ADD_SATURATED -> binary(isBytes ? VPADDSB : VPADDSW, value);
            case ADD_SATURATED_UNSIGNED -> binary(isBytes ? VPADDUSB : VPADDUSW, value);
            case SUB_SATURATED -> binary(isBytes ? VPSUBSB : VPSUBSW, value);
            case SUB_SATURATED_UNSIGNED -> binary(isBytes ? VPSUBUSB : VPSUBUSW, value);
            case AVERAGE_UNSIGNED -> binary(isBytes ? VPAVGB : VPAVGW, value);
            case MUL -> isBytes ? multiplyBytes(value) : binary(VPMULLW, value);
            case MUL_HIGH -> binary(VPMULHW, value);
            case MUL_HIGH_UNSIGNED -> binary(VPMULHUW, value);
            case SHL, SHR, USHR -> shift(value);
            default -> integers.select(value);
        };
    }

    Node acrossLanes(Value value) {
        Kind kind = value.type.kind;
        return switch (value.op) {
            case ZIP -> binary(zip(kind, value.imm != 0), value);
            case PACK -> binary(kind == Kind.I8 ? VPACKSSWB : VPACKSSDW, value);
            case PACK_UNSIGNED -> binary(kind == Kind.I8 ? VPACKUSWB : VPACKUSDW, value);
            case LOOK_UP -> binary(VPSHUFB, value);
            case DOT_PAIRS -> integers.commutative(VPMADDWD, value.args[0], value.args[1]);
            case SUM_DISTANCES -> integers.commutative(VPSADBW, value.args[0], value.args[1]);
            default -> signBits(value.args[0]);
        };
    }

    private static Mnemonic zip(Kind kind, boolean isHigh) {
        if (kind == Kind.I8) return isHigh ? VPUNPCKHBW : VPUNPCKLBW;
        if (kind == Kind.I16) return isHigh ? VPUNPCKHWD : VPUNPCKLWD;
        return isHigh ? VPUNPCKHDQ : VPUNPCKLDQ;
    }

    private Node binary(Mnemonic mnemonic, Value value) {
        Value a = value.args[0];
        Value b = value.args[1];
        if (value.op.isCommutative()) return integers.commutative(mnemonic, a, b);
        return code.vector(mnemonic, size(value.type), in.register(a), in.source(b));
    }

    private Node signBits(Value bytes) {
        int size = size(bytes.type);
        if (code.hasEvex) return code.general(KMOVQ, 8, code.mask(bytes.type, VPMOVB2M, size, in.register(bytes)));
        return code.node(Node.Form.PLAIN, VPMOVMSKB, size, code.variable(Bank.GENERAL, 8), in.register(bytes));
    }

    private Node shift(Value value) {
        Type type = value.type;
        int size = size(type);
        int count = (int) value.args[1].imm & (type.kind.bits - 1);
        VirtualRegister x = in.register(value.args[0]);
        if (value.op == Op.SHL && count == 1) return integers.add(type, x, x);
        boolean isBytes = type.kind == Kind.I8;
        Mnemonic mnemonic = value.op == Op.SHL ? VPSLLW : value.op == Op.USHR || isBytes ? VPSRLW : VPSRAW;
        Node shorts = code.vector(mnemonic, size, x, imm(count));
        if (!isBytes) return shorts;
        Node own = integers.and(type, shorts, code.constant(type, value.op == Op.SHL ? 0xff << count : 0xff >> count));
        if (value.op != Op.SHR) return own;
        // Flipping the sign where it now stands, and then taking it away, copies it upwards.
        VirtualRegister sign = code.constant(type, 0x80 >> count);
        return integers.subtract(type, code.vector(code.hasEvex ? VPXORD : VPXOR, size, own, sign), sign);
    }

    /** Multiplies the even and the odd bytes apart. */
    private Node multiplyBytes(Value value) {
        Type shorts = value.type.resliced(Kind.I16);
        int size = size(shorts);
        VirtualRegister x = in.register(value.args[0]);
        VirtualRegister y = in.register(value.args[1]);
        Node even = integers.and(shorts, code.vector(VPMULLW, size, x, y), code.constant(shorts, 0xff));
        Node odd = code.vector(
                VPMULLW,
                size,
                code.vector(VPSRLW, size, x, imm(8)),
                integers.and(shorts, y, code.constant(shorts, 0xff00)));
        return integers.add(shorts, even, odd);
    }
}
