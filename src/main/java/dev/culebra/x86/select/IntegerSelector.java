package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.size;
import static dev.culebra.x86.select.OperandSelector.isImmediate;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/** Selects arithmetic on scalar integers, and logic on scalar booleans. */
final class IntegerSelector {
    private final NodeBuilder code;
    private final OperandSelector in;

    IntegerSelector(NodeBuilder code, OperandSelector in) {
        this.code = code;
        this.in = in;
    }

    NodeInput select(Value value) {
        int size = size(value.type);
        Value a = value.args[0];
        Value b = value.args[value.args.length - 1];
        return switch (value.op) {
            case ADD -> add(size, a, b);
            case SUB ->
                code.general(SUB, size, in.register(a), in.sourceOrImmediate(b)).tie();
            case MUL -> multiply(size, a, b);
            case DIV -> divide(size, a, b, Register.RAX);
            case REM -> divide(size, a, b, Register.RDX);
            case MUL_HIGH -> multiplyHigh(size, a, b, true);
            case MUL_HIGH_UNSIGNED -> multiplyHigh(size, a, b, false);
            case NEG -> code.general(NEG, size, in.register(a)).tie();
            case ABS ->
                choose(
                        size,
                        Condition.S,
                        code.general(NEG, size, in.register(a)).tie(),
                        in.register(a));
            case MIN -> extreme(size, Condition.G, a, b);
            case MAX -> extreme(size, Condition.L, a, b);
            case AND -> and(size, a, b);
            case OR -> commutative(OR, size, a, b);
            case XOR -> commutative(XOR, size, a, b);
            case NOT ->
                value.type.isBool()
                        ? code.general(XOR, size, in.register(a), imm(1)).tie()
                        : code.general(NOT, size, in.register(a)).tie();
            case SHL -> shift(SHL, SHLX, size, a, b);
            case SHR -> shift(SAR, SARX, size, a, b);
            case USHR -> shift(SHR, SHRX, size, a, b);
            case ROTATE_LEFT -> rotate(size, a, b);
            case BIT_COUNT -> code.general(POPCNT, size, in.source(a)).breakDependency();
            case LEADING_ZEROS -> code.general(LZCNT, size, in.source(a)).breakDependency();
            case TRAILING_ZEROS -> code.general(TZCNT, size, in.source(a)).breakDependency();
            case REVERSE_BYTES -> code.general(BSWAP, size, in.register(a)).tie();
            case COMPRESS_BITS -> code.general(PEXT, size, in.register(a), in.source(b));
            case EXPAND_BITS -> code.general(PDEP, size, in.register(a), in.source(b));
            case SIGN_EXTEND_8 -> code.general(MOVSX_8, size, in.register(a));
            case SIGN_EXTEND_16 -> code.general(MOVSX_16, size, in.register(a));
            default -> throw new IllegalArgumentException(value.op + " on " + value.type);
        };
    }

    private Node commutative(Mnemonic mnemonic, int size, Value a, Value b) {
        if (isImmediate(b))
            return code.general(mnemonic, size, in.register(a), imm(b.imm)).tie();
        return code.general(mnemonic, size, in.commuted(a, b)).commute().tie();
    }

    private Node add(int size, Value a, Value b) {
        Address sum = isImmediate(b) ? asAddress(a) : scaledSum(a, b);
        if (sum != null) return code.general(LEA, size, isImmediate(b) ? sum.plus((int) b.imm) : sum);
        if (isImmediate(b)) return sum(size, in.register(a), imm(b.imm));
        if (in.canFold(a) || in.canFold(b)) return commutative(ADD, size, a, b);
        return sum(size, in.register(a), in.register(b));
    }

    Node sum(int size, NodeInput a, NodeInput b) {
        return code.node(Form.SUM, ADD, size, code.variable(Bank.GENERAL, size), a, b);
    }

    /** Gives a private value as the base and index of an address, if it has such a shape. */
    private @Nullable Address asAddress(Value value) {
        if (!in.isPrivate(value)) return null;
        if (value.op == Op.MUL && value.args[1].isConstant()) return multiple(value.args[0], value.args[1].imm);
        if (scaleOf(value) != 0) return multiple(value.args[0], scaleOf(value));
        if (value.op != Op.ADD || value.args[1].isConstant()) return null;
        Value a = value.args[0];
        Value b = value.args[1];
        Address scaled = scaledSum(a, b);
        if (scaled != null || in.canFold(a) || in.canFold(b)) return scaled;
        return Address.at(in.register(a)).indexed(in.register(b), 1);
    }

    private @Nullable Address scaledSum(Value a, Value b) {
        Value scaled = scaleOf(b) != 0 ? b : a;
        if (scaleOf(scaled) == 0) return null;
        return Address.at(in.register(scaled == b ? a : b)).indexed(in.register(scaled.args[0]), scaleOf(scaled));
    }

    /** Gives 2, 4 or 8 for a private shift that an address can do, and otherwise 0. */
    private int scaleOf(Value value) {
        if (!in.isPrivate(value, Op.SHL) || !value.args[1].isConstant()) return 0;
        long count = value.args[1].imm;
        return count >= 1 && count <= 3 ? 1 << count : 0;
    }

    private @Nullable Address multiple(Value value, long factor) {
        if (factor == 4 || factor == 8)
            return Address.at((VirtualRegister) null).indexed(in.register(value), (int) factor);
        if (factor != 2 && factor != 3 && factor != 5 && factor != 9) return null;
        return Address.at(in.register(value)).indexed(in.register(value), (int) factor - 1);
    }

    private Node multiply(int size, Value a, Value b) {
        if (!isImmediate(b)) return commutative(IMUL, size, a, b);
        Address multiple = multiple(a, b.imm);
        return multiple != null
                ? code.general(LEA, size, multiple)
                : code.general(IMUL, size, in.source(a), imm(b.imm));
    }

    private Node multiplyHigh(int size, Value a, Value b, boolean isSigned) {
        if (size == 8) {
            // A constant is made right in rax.
            Value first = b.isConstant() ? b : a;
            NodeInput other = in.register(first == b ? a : b);
            return code.general(isSigned ? IMUL : MUL, 8, in.register(first), other)
                    .accumulator(Register.RDX);
        }
        Node product = b.isConstant() && (isSigned || b.imm >= 0)
                ? code.general(IMUL, 8, extended(a, isSigned), imm(b.imm))
                : code.general(IMUL, 8, extended(a, isSigned), extended(b, isSigned))
                        .commute()
                        .tie();
        return code.general(SHR, 8, product, imm(32)).tie();
    }

    private NodeInput extended(Value value, boolean isSigned) {
        boolean needsSign = isSigned && !in.addresses.isNonNegative(value);
        return needsSign ? code.general(MOVSXD, 8, in.source(value)) : in.zeroExtended(value);
    }

    private Node divide(int size, Value a, Value b, Register result) {
        boolean mayTrap =
                b.isConstant() ? b.imm == -1 : !in.addresses.isNonNegative(b) && !in.addresses.isNonNegative(a);
        return code.node(Form.DIVIDE, IDIV, size, code.variable(Bank.GENERAL, size), in.register(a), in.register(b))
                .accumulator(result)
                .numbered(mayTrap ? 1 : 0);
    }

    private Node extreme(int size, Condition takesSecond, Value a, Value b) {
        if (b.isConstant(0)) code.effect(TEST, size, in.register(a), in.register(a));
        else code.effect(CMP, size, in.register(a), isImmediate(b) ? imm(b.imm) : in.register(b));
        return choose(size, takesSecond, in.register(a), in.register(b));
    }

    /** Gives the second operand if the flags meet the condition, else the first. */
    Node choose(int size, Condition condition, NodeInput otherwise, NodeInput then) {
        return code.node(Form.CONDITIONAL_MOVE, CMOV, size, code.variable(Bank.GENERAL, size), otherwise, then)
                .when(condition)
                .tie(0b11);
    }

    private Node and(int size, Value a, Value b) {
        if (b.isConstant(0xFF)) return code.general(MOVZX_8, 4, in.source(a));
        if (b.isConstant(0xFFFF)) return code.general(MOVZX_16, 4, in.source(a));
        if (b.isConstant(0xFFFF_FFFFL)) return code.general(MOV, 4, in.source(a));
        Node fused = b.isConstant() ? null : fusedAnd(size, a, b);
        if (fused == null && !b.isConstant()) fused = fusedAnd(size, b, a);
        return fused != null ? fused : commutative(AND, size, a, b);
    }

    /**
     * Selects {@code andn}, {@code blsi} or {@code blsr} if one fits. Booleans are 0 or 1, so {@code andn} suits them
     * too.
     */
    private @Nullable Node fusedAnd(int size, Value a, Value b) {
        if (!in.isPrivate(b)) return null;
        if (b.op == Op.NOT) return code.general(ANDN, size, in.register(b.args[0]), in.source(a));
        if (b.op == Op.NEG && b.args[0] == a) return code.general(BLSI, size, in.register(a));
        boolean isDecrement = b.op == Op.ADD && b.args[0] == a && b.args[1].isConstant(-1);
        return isDecrement ? code.general(BLSR, size, in.register(a)) : null;
    }

    private Node shift(Mnemonic byConstant, Mnemonic byRegister, int size, Value value, Value count) {
        if (!count.isConstant()) return code.general(byRegister, size, in.source(value), count(count, size));
        long bits = count.imm & 8 * size - 1;
        if (byConstant == SHL && bits == 1) return sum(size, in.register(value), in.register(value));
        return code.general(byConstant, size, in.register(value), imm(bits)).tie();
    }

    /** Gives a shift's count without any mask or widening, since the instructions read only its low bits. */
    private VirtualRegister count(Value count, int size) {
        long low = 8L * size - 1;
        while (true) {
            boolean masks = count.op == Op.AND && count.args[1].isConstant() && (count.args[1].imm & low) == low;
            boolean widens = (count.op == Op.CONVERT || count.op == Op.ZERO_EXTEND) && count.args[0].type == Type.I32;
            if (!masks && !widens) return in.register(count);
            count = count.args[0];
        }
    }

    private Node rotate(int size, Value value, Value count) {
        if (count.isConstant()) return code.general(RORX, size, in.source(value), imm(-count.imm & 8 * size - 1));
        Node high = code.general(SHLX, size, in.register(value), count(count, size));
        Node low = code.general(
                SHRX,
                size,
                in.register(value),
                code.general(NEG, 4, count(count, size)).tie());
        return code.general(OR, size, high, low).commute().tie();
    }
}
