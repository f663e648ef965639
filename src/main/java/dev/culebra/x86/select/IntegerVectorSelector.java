package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.byLane;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.Objects;

/** Selects arithmetic on vectors of integers. AVX2 lacks much of it for 64-bit lanes. */
final class IntegerVectorSelector {
    /** This immediate makes vpshufd copy the high half of each 64-bit lane to its low half. */
    private static final int HIGH_HALVES = 0b11_11_01_01;

    private final NodeBuilder code;
    private final OperandSelector in;

    IntegerVectorSelector(NodeBuilder code, OperandSelector in) {
        this.code = code;
        this.in = in;
    }

    Node select(Value value) {
        Type type = value.type;
        int size = size(type);
        Value a = value.args[0];
        Value b = value.args[value.args.length - 1];
        boolean isNative = code.hasEvex || !isWide(type);
        return switch (value.op) {
            case ADD -> commutative(byLane(type, VPADDB, VPADDW, VPADDD, VPADDQ), a, b);
            case SUB -> subtract(type, in.register(a), in.source(b));
            case NEG -> subtract(type, code.constant(type, 0), in.source(a));
            case MUL -> multiply(type, a, b);
            case MUL_HIGH -> multiplyHigh(VPMULDQ, type, a, b);
            case MUL_HIGH_UNSIGNED -> multiplyHigh(VPMULUDQ, type, a, b);
            case DIV -> divide(size, in.register(a), in.register(b));
            case ABS -> {
                if (isNative) yield code.vector(pick(type, VPABSD, VPABSQ), size, in.source(a));
                VirtualRegister x = in.register(a);
                yield code.vector(VBLENDVPD, size, x, subtract(type, code.constant(type, 0), x), x);
            }
            case MIN -> isNative ? commutative(pick(type, VPMINSD, VPMINSQ), a, b) : whereGreater(a, b, b, a);
            case MAX -> isNative ? commutative(pick(type, VPMAXSD, VPMAXSQ), a, b) : whereGreater(a, b, a, b);
            case AND, OR, XOR, NOT -> logic(value);
            case SHL -> shift(pick(type, VPSLLD, VPSLLQ), pick(type, VPSLLVD, VPSLLVQ), a, b);
            case USHR -> shift(pick(type, VPSRLD, VPSRLQ), pick(type, VPSRLVD, VPSRLVQ), a, b);
            case SHR ->
                isNative ? shift(pick(type, VPSRAD, VPSRAQ), pick(type, VPSRAVD, VPSRAVQ), a, b) : shiftLongs(a, b);
            case ROTATE_LEFT -> rotate(type, a, b);
            case BIT_COUNT -> countBits(type, in.register(a));
            case LEADING_ZEROS -> code.vector(pick(type, VPLZCNTD, VPLZCNTQ), size, in.source(a));
            case REVERSE_BYTES ->
                code.vector(
                        VPSHUFB,
                        size,
                        in.register(a),
                        isWide(type)
                                ? code.pattern(size, 0x0001020304050607L, 0x08090A0B0C0D0E0FL)
                                : code.pattern(size, 0x0405060700010203L, 0x0C0D0E0F08090A0BL));
            case SIGN_EXTEND_8 ->
                code.vector(VPSRAD, size, code.vector(VPSLLD, size, in.register(a), imm(24)), imm(24));
            case SIGN_EXTEND_16 ->
                code.vector(VPSRAD, size, code.vector(VPSLLD, size, in.register(a), imm(16)), imm(16));
            default -> throw new IllegalArgumentException(value.op + " on " + type);
        };
    }

    Node commutative(Mnemonic mnemonic, Value a, Value b) {
        return code.vector(mnemonic, size(a.type), in.commuted(a, b)).commute();
    }

    Node add(Type type, NodeInput a, NodeInput b) {
        return code.vector(byLane(type, VPADDB, VPADDW, VPADDD, VPADDQ), size(type), a, b)
                .commute();
    }

    Node subtract(Type type, NodeInput a, NodeInput b) {
        return code.vector(byLane(type, VPSUBB, VPSUBW, VPSUBD, VPSUBQ), size(type), a, b);
    }

    Node and(Type type, NodeInput a, NodeInput b) {
        return code.vector(code.pick(type, VPAND, VPANDD, VPANDQ), size(type), a, b)
                .commute();
    }

    private Node shiftLeft(Type type, NodeInput a, int count) {
        return count == 1 ? add(type, a, a) : code.vector(pick(type, VPSLLD, VPSLLQ), size(type), a, imm(count));
    }

    /** Computes {@code a > b ? then : otherwise}, for 64-bit lanes with AVX2. */
    private Node whereGreater(Value a, Value b, Value then, Value otherwise) {
        Node isGreater = code.vector(VPCMPGTQ, size(a.type), in.register(a), in.register(b));
        return code.vector(VBLENDVPD, size(a.type), in.register(otherwise), in.register(then), isGreater);
    }

    // Multiplication and division

    private Node multiply(Type type, Value a, Value b) {
        int size = size(type);
        if (b.isConstant() && b.imm > 2) {
            // A shift and an addition are quicker than a multiplication.
            boolean isSlow = isWide(type) && !code.hasEvex;
            if (Long.bitCount(b.imm - 1) == 1 && (isSlow || b.imm <= 9)) {
                return add(
                        type, shiftLeft(type, in.register(a), Long.numberOfTrailingZeros(b.imm - 1)), in.register(a));
            }
            if (Long.bitCount(b.imm + 1) == 1 && isSlow) {
                Node above = shiftLeft(type, in.register(a), Long.numberOfTrailingZeros(b.imm + 1));
                return subtract(type, above, in.register(a));
            }
        }
        // The products of the high 16 bits, which vpmaddwd adds in, are then zero.
        boolean isShort = (fitsBits(a, 15) && fitsShort(b)) || (fitsBits(b, 15) && fitsShort(a));
        if (!isWide(type)) return commutative(isShort ? VPMADDWD : VPMULLD, a, b);
        if (fitsBits(a, 32) && fitsBits(b, 32)) return commutative(VPMULUDQ, lowHalf(a), lowHalf(b));
        if (isSignExtended(a) && isSignExtended(b)) return commutative(VPMULDQ, a, b);
        if (code.hasEvex) return commutative(VPMULLQ, a, b).breakDependency();
        VirtualRegister x = in.register(a);
        VirtualRegister y = in.register(b);
        Node cross = fitsBits(a, 32)
                ? null
                : code.vector(VPMULUDQ, size, highHalves(a), y).commute();
        Node other = fitsBits(b, 32)
                ? null
                : code.vector(VPMULUDQ, size, x, highHalves(b)).commute();
        NodeInput high =
                cross == null ? Objects.requireNonNull(other) : other == null ? cross : add(type, cross, other);
        return add(
                type,
                shiftLeft(type, high, 32),
                code.vector(VPMULUDQ, size, x, y).commute());
    }

    /** Tells whether each lane is known to be below {@code 2^bits}, and not negative. */
    private static boolean fitsBits(Value value, int bits) {
        Value last = value.args.length == 0 ? value : value.args[value.args.length - 1];
        return switch (value.op) {
            case CONST -> value.imm >>> bits == 0;
            case AND -> last.isConstant() && last.imm >>> bits == 0;
            case USHR -> last.isConstant() && (last.imm & value.type.kind.bits - 1) >= value.type.kind.bits - bits;
            case ZERO_EXTEND -> bits >= 32;
            case LOAD -> value.access().element() == Element.U8;
            default -> false;
        };
    }

    private static boolean fitsShort(Value value) {
        return switch (value.op) {
            case CONST -> value.imm == (short) value.imm;
            case SIGN_EXTEND_8, SIGN_EXTEND_16 -> true;
            case LOAD -> value.access().element().bytes == 1 || value.access().element() == Element.I16;
            default -> fitsBits(value, 15);
        };
    }

    private static boolean isSignExtended(Value value) {
        return value.isConstant()
                ? value.imm == (int) value.imm
                : value.op == Op.CONVERT && value.args[0].type.isInteger();
    }

    /** Drops a mask of the low half, for an instruction that ignores the high half anyway. */
    private Value lowHalf(Value value) {
        return in.isPrivate(value, Op.AND) && value.args[1].isConstant(0xFFFF_FFFFL) ? value.args[0] : value;
    }

    private NodeInput highHalves(Value value) {
        if (value.isConstant()) return code.constant(value.type, isWide(value.type) ? value.imm >>> 32 : value.imm);
        return code.vector(VPSHUFD, size(value.type), in.register(value), imm(HIGH_HALVES));
    }

    /** Selects the high halves of 32-bit products. The even and the odd lanes are multiplied apart. */
    private Node multiplyHigh(Mnemonic widening, Type type, Value a, Value b) {
        int size = size(type);
        Node even = code.vector(widening, size, in.register(a), in.register(b));
        Node odd = code.vector(widening, size, highHalves(a), highHalves(b));
        Node moved = code.vector(VPSHUFD, size, even, imm(HIGH_HALVES));
        if (code.hasEvex) return moved.merging(code.maskConstant(0x5555), odd.value());
        return code.vector(VPBLENDD, size, moved, odd, imm(0xAA));
    }

    /** Divides 32-bit lanes as doubles, which hold the quotient closely enough that truncating it is exact. */
    private Node divide(int size, NodeInput a, NodeInput b) {
        if (size < (code.hasEvex ? 64 : 32)) {
            Node quotient = code.vector(
                    VDIVPD, 2 * size, code.vector(VCVTDQ2PD, 2 * size, a), code.vector(VCVTDQ2PD, 2 * size, b));
            return code.vector(VCVTTPD2DQ, 2 * size, quotient);
        }
        Mnemonic extract = code.hasEvex ? VEXTRACTF64X4 : VEXTRACTF128;
        Node low = divide(size / 2, a, b);
        Node high = divide(size / 2, code.vector(extract, size, a, imm(1)), code.vector(extract, size, b, imm(1)));
        return code.vector(code.hasEvex ? VINSERTF64X4 : VINSERTF128, size, low, high, imm(1));
    }

    // Bits

    private Node logic(Value value) {
        Type type = value.type;
        Value a = value.args[0];
        Value b = value.args[value.args.length - 1];
        if (value.op == Op.AND && (in.isPrivate(a, Op.NOT) || in.isPrivate(b, Op.NOT))) {
            Value negated = in.isPrivate(a, Op.NOT) ? a : b;
            Mnemonic andNot = code.pick(type, VPANDN, VPANDND, VPANDNQ);
            return code.vector(andNot, size(type), in.register(negated.args[0]), in.source(negated == a ? b : a));
        }
        Node ternary = code.hasEvex ? new TernaryLogic(code, in).select(value) : null;
        if (ternary != null) return ternary;
        Mnemonic xor = code.pick(type, VPXOR, VPXORD, VPXORQ);
        return switch (value.op) {
            case AND -> commutative(code.pick(type, VPAND, VPANDD, VPANDQ), a, b);
            case OR -> commutative(code.pick(type, VPOR, VPORD, VPORQ), a, b);
            case XOR -> commutative(xor, a, b);
            default -> code.vector(xor, size(type), in.register(a), code.constant(type, -1));
        };
    }

    private Node shift(Mnemonic byConstant, Mnemonic byLane, Value value, Value count) {
        Type type = value.type;
        if (!count.isConstant()) return code.vector(byLane, size(type), in.register(value), reduced(count));
        int bits = (int) count.imm & type.kind.bits - 1;
        if (byConstant == VPSLLD || byConstant == VPSLLQ) return shiftLeft(type, in.register(value), bits);
        return code.vector(byConstant, size(type), code.hasEvex ? in.source(value) : in.register(value), imm(bits));
    }

    /** Gives a shift's count modulo the width, as Java takes it and the instructions do not. */
    private NodeInput reduced(Value count) {
        int bits = count.type.kind.bits;
        if (fitsBits(count, Integer.numberOfTrailingZeros(bits)) && count.op != Op.LOAD) return in.register(count);
        return and(count.type, in.register(count), code.constant(count.type, bits - 1));
    }

    /** AVX2 has no signed shift of 64-bit lanes: this shifts in zeros, and then extends the sign. */
    private Node shiftLongs(Value value, Value count) {
        Type type = value.type;
        int size = size(type);
        VirtualRegister x = in.register(value);
        int bits = (int) count.imm & 63;
        if (count.isConstant() && bits == 63) return code.vector(VPCMPGTQ, size, code.constant(type, 0), x);
        if (count.isConstant() && bits <= 32) {
            Node high = code.vector(VPSRAD, size, x, imm(bits));
            return code.vector(VPBLENDD, size, code.vector(VPSRLQ, size, x, imm(bits)), high, imm(0xAA));
        }
        NodeInput by = count.isConstant() ? code.constant(type, bits) : reduced(count);
        NodeInput sign = count.isConstant()
                ? code.constant(type, Long.MIN_VALUE >>> bits)
                : code.vector(VPSRLVQ, size, code.constant(type, Long.MIN_VALUE), by);
        return subtract(type, code.vector(VPXOR, size, code.vector(VPSRLVQ, size, x, by), sign), sign);
    }

    private Node rotate(Type type, Value value, Value count) {
        int size = size(type);
        int width = type.kind.bits;
        int bits = (int) count.imm & width - 1;
        VirtualRegister x = in.register(value);
        if (code.hasEvex) {
            return count.isConstant()
                    ? code.vector(pick(type, VPROLD, VPROLQ), size, x, imm(bits))
                    : code.vector(pick(type, VPROLVD, VPROLVQ), size, x, in.source(count));
        }
        if (count.isConstant()) {
            Node low = code.vector(pick(type, VPSRLD, VPSRLQ), size, x, imm(width - bits));
            return code.vector(VPOR, size, shiftLeft(type, x, bits), low);
        }
        NodeInput left = reduced(count);
        Node low = code.vector(pick(type, VPSRLVD, VPSRLVQ), size, x, subtract(type, code.constant(type, width), left));
        return code.vector(VPOR, size, code.vector(pick(type, VPSLLVD, VPSLLVQ), size, x, left), low);
    }

    /** Looks up each half of each byte in a table, and sums the bytes of each lane. */
    private Node countBits(Type type, VirtualRegister x) {
        int size = size(type);
        VirtualRegister nibble = code.constant(type, 0x0F0F0F0F0F0F0F0FL);
        VirtualRegister counts = code.pattern(size, 0x0302020102010100L, 0x0403030203020201L);
        Node low = code.vector(VPSHUFB, size, counts, and(type, x, nibble));
        Node high = code.vector(VPSHUFB, size, counts, and(type, code.vector(VPSRLD, size, x, imm(4)), nibble));
        Node bytes = code.vector(VPADDB, size, low, high);
        if (type.kind == Kind.I8) return bytes;
        if (isWide(type)) return code.vector(VPSADBW, size, bytes, code.constant(type, 0));
        Node words = code.vector(VPMADDUBSW, size, bytes, code.constant(Bank.VECTOR, size, 4, 0x01010101));
        if (type.kind == Kind.I16) return words;
        return code.vector(VPMADDWD, size, words, code.constant(Bank.VECTOR, size, 4, 0x00010001));
    }
}
