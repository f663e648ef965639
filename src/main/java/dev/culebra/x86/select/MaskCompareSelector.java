package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.byLane;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;

/** Selects comparisons that give a mask: those of vectors, and those of floats that choose between floats. */
final class MaskCompareSelector {
    // The predicates of vcmpps and vpcmpd. In both, 4 more is the opposite.
    static final int EQUAL = 0;
    static final int LESS = 1;
    static final int LESS_OR_EQUAL = 2;
    static final int OPPOSITE = 4;
    // For floats alone.
    static final int UNORDERED = 3;
    static final int ORDERED = 7;
    static final int GREATER_OR_EQUAL = 13;
    static final int GREATER = 14;

    private final NodeBuilder code;
    private final OperandSelector in;

    MaskCompareSelector(NodeBuilder code, OperandSelector in) {
        this.code = code;
        this.in = in;
    }

    /** Tells whether one instruction gives either the comparison or its opposite, as is wanted. */
    boolean canInvert(Value comparison) {
        return code.hasEvex || comparison.args[0].type.isFloat();
    }

    /**
     * Tells whether the instruction gives the opposite of a comparison. AVX2 compares integers only for "equal" and
     * "greater".
     */
    boolean isNaturallyInverted(Value comparison) {
        if (canInvert(comparison)) return false;
        return comparison.op == Op.NE
                || (comparison.op == Op.LE && !hasStrictForm(comparison))
                || (comparison.op == Op.BELOW && !isWide(comparison.args[0].type));
    }

    /** Tells whether a constant can absorb the equality: {@code x <= 5} is {@code x < 6}. */
    private static boolean hasStrictForm(Value comparison) {
        Value a = comparison.args[0];
        Value b = comparison.args[1];
        return b.isConstant() ? b.imm != b.type.kind.max() : a.isConstant() && a.imm != a.type.kind.min();
    }

    /**
     * Selects a comparison. It is inverted as asked if {@link #canInvert}, and otherwise if {@link
     * #isNaturallyInverted}.
     */
    Node compare(Value comparison, boolean isInverted) {
        Op op = comparison.op;
        Value a = comparison.args[0];
        Value b = comparison.args[1];
        Type type = a.type;
        if (!canInvert(comparison)) return compareIntegers(comparison, type, a, b);
        boolean isEquality = op == Op.EQ || op == Op.NE;
        int opposite = isInverted != (op == Op.NE) ? OPPOSITE : 0;
        if (!type.isFloat() && isEquality && b.isConstant(0)) return testBits(a, opposite != 0);
        int predicate = isEquality ? EQUAL : op == Op.LE ? LESS_OR_EQUAL : LESS;
        boolean swaps = (a.isConstant() || in.canFold(a)) && !in.canFold(b);
        if (swaps && !isEquality) predicate = mirrored(predicate, type);
        VirtualRegister left = in.register(swaps ? b : a);
        NodeInput right = in.source(swaps ? a : b);
        if (type.isFloat()) return floats(type, left, right, predicate ^ opposite);
        Mnemonic mnemonic = op == Op.BELOW
                ? byLane(type, VPCMPUB, VPCMPUW, VPCMPUD, VPCMPUQ)
                : byLane(type, VPCMPB, VPCMPW, VPCMPD, VPCMPQ);
        return code.mask(type, mnemonic, size(type), left, right, imm(predicate ^ opposite));
    }

    private static int mirrored(int predicate, Type type) {
        if (type.isFloat()) return predicate == LESS ? GREATER : GREATER_OR_EQUAL;
        return (predicate == LESS ? LESS_OR_EQUAL : LESS) ^ OPPOSITE;
    }

    Node floats(Type type, NodeInput a, NodeInput b, int predicate) {
        Mnemonic mnemonic = pick(type, VCMPSS, VCMPSD, VCMPPS, VCMPPD);
        return code.hasEvex
                ? code.mask(mnemonic, size(type), a, b, imm(predicate))
                : code.vector(mnemonic, size(type), a, b, imm(predicate));
    }

    private Node testBits(Value value, boolean findsSet) {
        Type type = value.type;
        Mnemonic mnemonic = findsSet
                ? byLane(type, VPTESTMB, VPTESTMW, VPTESTMD, VPTESTMQ)
                : byLane(type, VPTESTNMB, VPTESTNMW, VPTESTNMD, VPTESTNMQ);
        if (!in.isPrivate(value, Op.AND))
            return code.mask(type, mnemonic, size(type), in.register(value), in.register(value));
        return code.mask(type, mnemonic, size(type), in.commuted(value.args[0], value.args[1]))
                .commute();
    }

    private Node compareIntegers(Value comparison, Type type, Value a, Value b) {
        int size = size(type);
        Mnemonic greater = byLane(type, VPCMPGTB, VPCMPGTW, VPCMPGTD, VPCMPGTQ);
        Mnemonic equal = byLane(type, VPCMPEQB, VPCMPEQW, VPCMPEQD, VPCMPEQQ);
        return switch (comparison.op) {
            case EQ, NE -> code.vector(equal, size, in.commuted(a, b)).commute();
            case LT -> code.vector(greater, size, in.register(b), in.source(a));
            case LE -> {
                if (!hasStrictForm(comparison)) yield code.vector(greater, size, in.register(a), in.source(b));
                yield b.isConstant()
                        ? code.vector(greater, size, code.constant(type, b.imm + 1), in.source(a))
                        : code.vector(greater, size, in.register(b), code.constant(type, a.imm - 1));
            }
            default -> {
                if (isWide(type)) yield code.vector(greater, size, biased(b), biased(a));
                Node larger = code.vector(
                                byLane(type, VPMAXUB, VPMAXUW, VPMAXUD, VPMAXUD), size, in.register(a), in.source(b))
                        .commute();
                yield code.vector(equal, size, larger, in.register(a)).commute();
            }
        };
    }

    /** Flipping the signs turns an unsigned comparison into a signed one. */
    private NodeInput biased(Value value) {
        if (value.isConstant()) return code.constant(value.type, value.imm ^ Long.MIN_VALUE);
        return code.vector(VPXOR, size(value.type), in.register(value), code.constant(value.type, Long.MIN_VALUE));
    }
}
