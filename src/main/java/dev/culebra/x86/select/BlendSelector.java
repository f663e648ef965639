package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.select.NodeBuilder.byLane;
import static dev.culebra.x86.select.NodeBuilder.packedSize;
import static dev.culebra.x86.select.NodeBuilder.pick;
import static dev.culebra.x86.select.NodeBuilder.size;

import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/** Selects a {@code SELECT} of floats or of vectors, as a masked instruction where it can. */
final class BlendSelector {
    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskSelector masks;
    private final MaskCompareSelector comparisons;
    private final FloatSelector floats;
    private final IntegerVectorSelector integers;

    BlendSelector(
            NodeBuilder code,
            OperandSelector in,
            MaskSelector masks,
            MaskCompareSelector comparisons,
            FloatSelector floats,
            IntegerVectorSelector integers) {
        this.code = code;
        this.in = in;
        this.masks = masks;
        this.comparisons = comparisons;
        this.floats = floats;
        this.integers = integers;
    }

    NodeInput select(Value value) {
        Type type = value.type;
        Value condition = value.args[0];
        Value then = value.args[1];
        Value otherwise = value.args[2];
        Node extreme = condition.op == Op.NOT
                ? extreme(condition.args[0], otherwise, then)
                : extreme(condition, then, otherwise);
        if (extreme != null) return extreme;
        if (!type.isVector()) return blend(type, scalarMask(type, condition), then, otherwise);
        boolean isMaskItself = !type.isFloat() && then.isConstant(-1) && otherwise.isConstant(0);
        if (isMaskItself && !code.hasEvex && masks.isFree(condition, false)) return masks.of(condition, type, false);
        Node fused = fuse(type, condition, false, then, otherwise);
        if (fused == null) fused = fuse(type, condition, true, otherwise, then);
        if (fused != null) return fused;
        // With AVX-512, only the lanes outside a mask can be cleared for free.
        boolean isInverted = code.hasEvex && then.isConstant(0) && masks.isFree(condition, true);
        if (!isInverted && !(otherwise.isConstant(0) && masks.isFree(condition, false))) {
            isInverted = masks.prefersInverted(condition);
        }
        VirtualRegister mask = masks.of(condition, type, isInverted);
        return isInverted ? blend(type, mask, otherwise, then) : blend(type, mask, then, otherwise);
    }

    /**
     * Selects {@code a < b ? a : b} as {@code vminps}, which does just that, NaNs and zeros included, and likewise a
     * maximum.
     */
    private @Nullable Node extreme(Value condition, Value then, Value otherwise) {
        if (condition.op != Op.LT || !then.type.isFloat()) return null;
        Value a = condition.args[0];
        Value b = condition.args[1];
        if (then == a && otherwise == b) return floats.lesser(a.type, in.register(a), in.register(b));
        return then == b && otherwise == a ? floats.greater(a.type, in.register(b), in.register(a)) : null;
    }

    private VirtualRegister scalarMask(Type type, Value condition) {
        boolean isNegated = in.isPrivate(condition, Op.NOT);
        Value test = isNegated ? condition.args[0] : condition;
        Type compared = test.op.isComparison() ? test.args[0].type : Type.VOID;
        boolean isNearby = test.block.loop() == in.root().block.loop();
        if (compared.isFloat() && isNearby && (code.hasEvex || compared == type)) {
            if (in.usage.count(test) > 1) in.forbidFolding();
            return comparisons.compare(test, isNegated).value();
        }
        if (code.hasEvex) return code.mask(KMOVW, 4, in.register(condition)).value();
        Node ones = code.general(NEG, size(type), in.zeroExtended(condition)).tie();
        return code.vector(pick(type, VMOVD, VMOVQ), size(type), ones).value();
    }

    private Node blend(Type type, VirtualRegister mask, Value then, Value otherwise) {
        int size = packedSize(type);
        boolean isFloat = type.isFloat();
        if (code.hasEvex && otherwise.isConstant(0)) {
            Mnemonic move =
                    isFloat ? pick(type, VMOVUPS, VMOVUPD) : byLane(type, VMOVDQU8, VMOVDQU16, VMOVDQU32, VMOVDQU64);
            return code.vector(move, size, packed(then)).zeroing(mask);
        }
        if (code.hasEvex) {
            Mnemonic blend = isFloat
                    ? pick(type, VBLENDMPS, VBLENDMPD)
                    : byLane(type, VPBLENDMB, VPBLENDMW, VPBLENDMD, VPBLENDMQ);
            return code.vector(blend, size, in.register(otherwise), packed(then))
                    .under(mask);
        }
        if (otherwise.isConstant(0)) return code.vector(isFloat ? VANDPS : VPAND, size, mask, packed(then));
        if (then.isConstant(0)) return code.vector(isFloat ? VANDNPS : VPANDN, size, mask, packed(otherwise));
        return code.vector(
                byLane(type, VPBLENDVB, VPBLENDVB, VBLENDVPS, VBLENDVPD),
                size,
                in.register(otherwise),
                packed(then),
                mask);
    }

    /**
     * Gives an operand for a packed instruction. A scalar must be in a register, since in memory it would be read past.
     */
    private NodeInput packed(Value value) {
        return value.type.isVector() ? in.source(value) : in.register(value);
    }

    /** Computes {@code arm} only in the lanes that take it, if that saves the blend. */
    private @Nullable Node fuse(Type type, Value condition, boolean isInverted, Value arm, Value others) {
        Value op = in.peek(arm);
        if (!in.isPrivate(op)) return null;
        if (!code.hasEvex) return addWhere(type, condition, isInverted, op, others);
        if (!isMaskable(op) || !masks.isFree(condition, isInverted)) return null;
        Node node = op.type.isFloat() ? floats.select(op) : integers.select(op);
        VirtualRegister mask = masks.of(condition, type, isInverted);
        if (!node.isTied()) return node.merging(mask, in.register(others));
        Mnemonic blend = pick(type, VPBLENDMD, VPBLENDMQ);
        return code.vector(blend, size(type), in.register(others), node).under(mask);
    }

    /**
     * Tells whether its last instruction has lanes as wide as its own, and is too quick to mind waiting for the mask.
     */
    private static boolean isMaskable(Value value) {
        if (value.type.isNarrow()) return false;
        return switch (value.op) {
            case ADD, SUB, NEG, ABS, AND, OR, XOR, SHL, SHR, USHR, ROTATE_LEFT -> true;
            case MUL -> value.type.isFloat();
            case MIN, MAX -> value.type.isInteger();
            default -> false;
        };
    }

    /**
     * Selects a masked sum. A set lane is -1, so {@code mask ? x + y : x} is {@code x + (mask & y)}, or {@code x -
     * mask}.
     */
    private @Nullable Node addWhere(Type type, Value condition, boolean isInverted, Value sum, Value others) {
        if (sum.op != Op.ADD || sum.type.isFloat() || (sum.args[0] != others && sum.args[1] != others)) return null;
        Value step = sum.args[sum.args[0] == others ? 1 : 0];
        boolean isFree = masks.isFree(condition, isInverted);
        VirtualRegister mask = masks.of(condition, type, isInverted == isFree);
        if (isFree && step.isConstant(1)) return integers.subtract(type, in.register(others), mask);
        return integers.add(
                type, in.register(others), code.vector(isFree ? VPAND : VPANDN, size(type), mask, in.source(step)));
    }
}
