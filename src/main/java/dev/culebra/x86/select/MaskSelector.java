package dev.culebra.x86.select;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.mir.Literal.imm;
import static dev.culebra.x86.select.NodeBuilder.isWide;
import static dev.culebra.x86.select.NodeBuilder.maskBytes;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.FlagReading;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.VirtualRegister;
import org.jspecify.annotations.Nullable;

/**
 * Selects vector masks. With AVX-512 a mask is a k register, with zeros above its lanes. With AVX2 it is a vector whose
 * lanes are all ones or all zeros, four lanes can be 32 or 64 bits wide, and 16 or 32 lanes fill the register. A user asks for the <em>form</em> that
 * suits it: a width, and whether inverted. So {@code NOT} costs nothing, and a mask is computed once, in a form that
 * was asked for if that is free, and converted to the others.
 */
final class MaskSelector {
    private static final int INVERTED = 1;
    private static final int WIDE = 2;
    private static final int FORMS = 4;

    /** A mask in some form. */
    private record Computed(NodeInput source, int form) {}

    private final NodeBuilder code;
    private final OperandSelector in;
    private final MaskCompareSelector comparisons;
    private final @Nullable VirtualRegister[] @Nullable [] forms;
    private final boolean[] prefersInverted;
    private final boolean[] prefersNarrow;

    MaskSelector(NodeBuilder code, OperandSelector in, MaskCompareSelector comparisons, Function function) {
        this.code = code;
        this.in = in;
        this.comparisons = comparisons;
        this.forms = new VirtualRegister[function.valueCount()][];
        this.prefersNarrow = new boolean[function.valueCount()];
        this.prefersInverted = new boolean[function.valueCount()];
        for (Block block : function.blocks()) {
            for (Value value : block.body()) {
                if (!isMask(value.type)) continue;
                prefersInverted[value.id] = comesInverted(value);
                prefersNarrow[value.id] = comesNarrow(value);
            }
        }
    }

    static boolean isMask(Type type) {
        return type.isBool() && type.isVector();
    }

    /** Tells whether a mask needs the 64-bit forms of the instructions on mask registers. */
    private static boolean isLong(Type mask) {
        return maskBytes(mask) == Long.BYTES;
    }

    /** Picks the form of a 16-bit instruction on mask registers that suits a mask. */
    private static Mnemonic sized(Type mask, Mnemonic word) {
        if (!isLong(mask)) return word;
        return switch (word) {
            case KANDW -> KANDQ;
            case KANDNW -> KANDNQ;
            case KORW -> KORQ;
            case KXORW -> KXORQ;
            case KORTESTW -> KORTESTQ;
            case KTESTW -> KTESTQ;
            default -> throw new IllegalArgumentException(word + " on " + mask);
        };
    }

    /** Gives the mask as parameters and arguments have it. */
    VirtualRegister canonical(Value mask) {
        return get(mask, form(mask.type, true, false));
    }

    /** Gives the mask for the lanes of some data. */
    VirtualRegister of(Value mask, Type data, boolean isInverted) {
        return get(mask, form(mask.type, isWide(data), isInverted));
    }

    private int form(Type mask, boolean isWide, boolean isInverted) {
        return (isWide && !code.hasEvex && mask.lanes == 4 ? WIDE : 0) | (isInverted ? INVERTED : 0);
    }

    private VirtualRegister get(Value mask, int form) {
        for (; mask.op == Op.NOT; mask = mask.args[0]) form ^= INVERTED;
        if (mask.isConstant()) return constant(mask.type, form, (mask.imm != 0) == ((form & INVERTED) == 0));
        // Mask registers are too few to carry both forms from block to block.
        Block here = in.root().block;
        if (code.hasEvex && form != polarity(mask) && mask.block != here && mask.block.loop() == here.loop()) {
            return invert(mask.type, form, get(mask, polarity(mask))).value();
        }
        @Nullable VirtualRegister[] known = forms[mask.id];
        if (known == null) forms[mask.id] = known = new VirtualRegister[FORMS];
        VirtualRegister variable = known[form];
        if (variable == null) known[form] = variable = code.variable(code.bank(mask.type), bytes(mask.type, form));
        return variable;
    }

    private int bytes(Type mask, int form) {
        return code.hasEvex ? maskBytes(mask) : Math.min(32, mask.lanes * ((form & WIDE) != 0 ? 8 : 4));
    }

    private VirtualRegister constant(Type mask, int form, boolean isSet) {
        if (code.hasEvex && isLong(mask))
            return code.constant(Bank.MASK, Long.BYTES, Long.BYTES, isSet ? -1L >>> -mask.lanes : 0);
        if (code.hasEvex) return code.maskConstant(isSet ? (1 << mask.lanes) - 1 : 0);
        return code.constant(Bank.VECTOR, bytes(mask, form), 4, isSet ? -1 : 0);
    }

    /** Tells whether the inverted form is the one that needs no extra instruction. */
    boolean prefersInverted(Value mask) {
        return prefersInverted[mask.id];
    }

    private boolean comesInverted(Value mask) {
        if (mask.op.isComparison()) return comparisons.isNaturallyInverted(mask);
        boolean left = mask.args.length > 0 && prefersInverted[mask.args[0].id];
        boolean right = mask.args.length > 1 && prefersInverted[mask.args[1].id];
        return switch (mask.op) {
            case NOT -> !left;
            case AND ->
                left && right && !(code.hasEvex && (isLoneComparison(mask.args[0]) || isLoneComparison(mask.args[1])));
            case OR -> left || right;
            case XOR -> left != right;
            default -> false;
        };
    }

    /**
     * Tells whether a mask is best made with 32-bit lanes. Widening is cheaper than narrowing, so mixed widths combine
     * as wide.
     */
    private boolean comesNarrow(Value mask) {
        if (mask.op.isComparison()) return !isWide(mask.args[0].type);
        for (Value arg : mask.args) if (!arg.isConstant() && !prefersNarrow[arg.id]) return false;
        return true;
    }

    private boolean isLoneComparison(Value mask) {
        while (mask.op == Op.NOT && in.usage.count(mask) == 1) mask = mask.args[0];
        return mask.op.isComparison() && in.usage.count(mask) == 1;
    }

    /** Tells whether this form costs nothing. */
    boolean isFree(Value mask, boolean isInverted) {
        return prefersInverted(mask) == isInverted || (code.hasEvex && privateComparison(mask) != null);
    }

    /** Gives the comparison under any {@code NOT}s, if nothing else uses it. */
    private @Nullable Value privateComparison(Value mask) {
        while (in.isPrivate(mask, Op.NOT)) mask = mask.args[0];
        return mask.op.isComparison() && in.isPrivate(mask) ? mask : null;
    }

    /** Gives the form that is cheapest, for a user that can read any. */
    private int cheapest(Value mask, boolean isInverted) {
        return form(mask.type, !prefersNarrow[mask.id], isInverted);
    }

    /** Defines every form of a mask that has been asked for. */
    void define(Value mask) {
        @Nullable VirtualRegister[] asked = forms[mask.id];
        if (asked == null) return;
        int wish = 0;
        while (asked[wish] == null) wish++;
        boolean hasArrived = mask.op == Op.PARAM || mask.op == Op.CALL;
        Computed made = hasArrived ? arrived(mask) : compute(mask, wish);
        if (!hasArrived) code.define(get(mask, made.form), made.source);
        for (int form = 0; form < FORMS; form++) {
            VirtualRegister variable = asked[form];
            if (variable == null || form == made.form) continue;
            NodeInput source = get(mask, made.form);
            if (((form ^ made.form) & WIDE) != 0) source = resize(source, (form & WIDE) != 0);
            if (((form ^ made.form) & INVERTED) != 0) source = invert(mask.type, form, source);
            code.define(variable, source);
        }
    }

    private Computed arrived(Value param) {
        return new Computed(canonical(param), form(param.type, true, false));
    }

    private Node resize(NodeInput mask, boolean widens) {
        return widens ? code.vector(VPMOVSXDQ, 32, mask) : code.lowHalves(32, mask);
    }

    private Node invert(Type type, int form, NodeInput mask) {
        if (code.hasEvex && type.lanes >= 8 && !isLong(type))
            return code.mask(type.lanes == 8 ? KNOTB : KNOTW, 0, mask);
        return logic(KXORW, VPXOR, type, form, mask, constant(type, form, true));
    }

    private Node logic(Mnemonic evex, Mnemonic vex, Type type, int form, NodeInput a, NodeInput b) {
        return code.hasEvex ? code.mask(type, sized(type, evex), 0, a, b) : code.vector(vex, bytes(type, form), a, b);
    }

    private Computed compute(Value mask, int wish) {
        if (mask.op.isComparison()) {
            boolean isInverted = comparisons.canInvert(mask) ? (wish & INVERTED) != 0 : prefersInverted(mask);
            return new Computed(
                    comparisons.compare(mask, isInverted), form(mask.type, isWide(mask.args[0].type), isInverted));
        }
        // A mask that is wanted narrow must be narrowed somewhere, and a narrow operand is then best left as it is.
        boolean hasNarrowOperand = false;
        for (Value arg : mask.args) hasNarrowOperand |= prefersNarrow[arg.id];
        int width = mask.op == Op.BROADCAST || (hasNarrowOperand && (wish & WIDE) == 0)
                ? wish & WIDE
                : cheapest(mask, false);
        return switch (mask.op) {
            case AND -> and(mask.type, width, mask.args[0], mask.args[1], 0);
            case OR -> and(mask.type, width, mask.args[0], mask.args[1], INVERTED);
            case XOR -> {
                int left = width | polarity(mask.args[0]);
                int right = width | polarity(mask.args[1]);
                Node xor = logic(KXORW, VPXOR, mask.type, width, get(mask.args[0], left), get(mask.args[1], right));
                yield new Computed(xor, width | (left ^ right));
            }
            case SELECT -> {
                VirtualRegister condition = get(mask.args[0], width);
                Node then = logic(KANDW, VPAND, mask.type, width, condition, get(mask.args[1], width));
                Node otherwise = logic(KANDNW, VPANDN, mask.type, width, condition, get(mask.args[2], width));
                yield new Computed(logic(KORW, VPOR, mask.type, width, then, otherwise), width);
            }
            case BROADCAST -> new Computed(broadcast(mask.type, width, in.register(mask.args[0])), width);
            default -> throw new IllegalArgumentException(mask.op + " on " + mask.type);
        };
    }

    private int polarity(Value mask) {
        return prefersInverted(mask) ? INVERTED : 0;
    }

    /** Selects "and", or with {@code flip} "or", which is the inverse of "and" on the inverses. */
    private Computed and(Type type, int width, Value a, Value b, int flip) {
        if (code.hasEvex && flip == 0) {
            Node masked = maskedComparison(a, b);
            if (masked == null) masked = maskedComparison(b, a);
            if (masked != null) return new Computed(masked, 0);
        }
        VirtualRegister left = get(a, width | polarity(a));
        VirtualRegister right = get(b, width | polarity(b));
        boolean negatesLeft = polarity(a) != flip;
        boolean negatesRight = polarity(b) != flip;
        if (negatesLeft && negatesRight) {
            return new Computed(logic(KORW, VPOR, type, width, left, right), width | (flip ^ INVERTED));
        }
        Node node = negatesLeft || negatesRight
                ? logic(KANDNW, VPANDN, type, width, negatesLeft ? left : right, negatesLeft ? right : left)
                : logic(KANDW, VPAND, type, width, left, right);
        return new Computed(node, width | flip);
    }

    private @Nullable Node maskedComparison(Value lanes, Value test) {
        Value comparison = privateComparison(test);
        if (comparison == null || !isFree(lanes, false)) return null;
        return comparisons.compare(comparison, prefersInverted(test)).under(get(lanes, 0));
    }

    /** Gives a boolean as a mask with all of its lanes alike. */
    Node broadcast(Type type, int form, NodeInput bool) {
        Node ones = code.general(NEG, 4, bool).tie();
        if (code.hasEvex && isLong(type)) {
            // Above a 32-bit result, a general register has zeros.
            return code.mask(
                    type, KMOVQ, 8, code.general(type.lanes == Long.SIZE ? MOVSXD : MOV, type.lanes / Byte.SIZE, ones));
        }
        if (!code.hasEvex) return code.vector(VPBROADCASTD, bytes(type, form), code.vector(VMOVD, 4, ones));
        return code.mask(
                KMOVW,
                4,
                type.lanes == 16
                        ? ones
                        : code.general(AND, 4, ones, imm((1 << type.lanes) - 1)).tie());
    }

    /** Sets the flags to tell whether any lane is set. */
    FlagReading any(Value mask) {
        int width = cheapest(mask, false);
        if (code.hasEvex && in.isPrivate(mask, Op.OR) && isFree(mask.args[0], false) && isFree(mask.args[1], false)) {
            code.effect(sized(mask.type, KORTESTW), 0, get(mask.args[0], 0), get(mask.args[1], 0));
            return FlagReading.of(Condition.NE);
        }
        Value a = mask;
        Value b = mask;
        boolean hasMaskedComparison = code.hasEvex
                && mask.op == Op.AND
                && (privateComparison(mask.args[0]) != null || privateComparison(mask.args[1]) != null);
        if (in.isPrivate(mask, Op.AND) && !hasMaskedComparison) {
            a = mask.args[prefersInverted(mask.args[1]) ? 1 : 0];
            b = mask.args[a == mask.args[0] ? 1 : 0];
        }
        // Both instructions set ZF if a & b is empty, and CF if ~a & b is.
        boolean negates = prefersInverted(a);
        VirtualRegister left = get(a, width | polarity(a));
        if (code.hasEvex && a == b && (!negates || (mask.type.lanes >= 8 && mask.type.lanes != 32))) {
            code.effect(mask.type.lanes >= 16 ? sized(mask.type, KORTESTW) : KORTESTB, 0, left, left);
        } else {
            VirtualRegister right = a == b && negates ? constant(mask.type, width, true) : get(b, width);
            if (code.hasEvex) code.effect(sized(mask.type, KTESTW), 0, left, right);
            else code.effect(mask.type.lanes > 8 ? VPTEST : VTESTPS, bytes(mask.type, width), left, right);
        }
        return FlagReading.of(negates ? Condition.AE : Condition.NE);
    }

    Node bits(Value mask) {
        int form = cheapest(mask, !isFree(mask, false));
        VirtualRegister lanes = get(mask, form);
        Mnemonic mnemonic =
                code.hasEvex ? KMOVW : mask.type.lanes > 8 ? VPMOVMSKB : (form & WIDE) != 0 ? VMOVMSKPD : VMOVMSKPS;
        Node bits = code.node(Node.Form.PLAIN, mnemonic, lanes.bytes, code.variable(Bank.GENERAL, 4), lanes);
        if (mnemonic == VPMOVMSKB) bits = code.general(PEXT, 4, bits, code.constant(Type.I32, 0x5555_5555));
        return (form & INVERTED) == 0
                ? bits
                : code.general(XOR, 4, bits, imm((1 << mask.type.lanes) - 1)).tie();
    }
}
