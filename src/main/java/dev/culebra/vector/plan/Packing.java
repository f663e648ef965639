package dev.culebra.vector.plan;

import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * Decides to run a loop of plain arithmetic on bytes or shorts without widening them: each 32-bit lane holds several elements.
 * That works where only the low bits of each result are stored, and those depend on low bits alone.
 */
public final class Packing {
    private final LoopFacts facts;

    /** This is the width of one element. */
    public final int bits;

    private Packing(LoopFacts facts, int bits) {
        this.facts = facts;
        this.bits = bits;
    }

    /** Gives null unless the fast loop can run on packed elements. */
    static @Nullable Packing of(LoopFacts facts, int strips) {
        if (facts.dependences.groups.isEmpty() || !facts.recurrences.all().isEmpty()) return null;
        Value store = facts.dependences.groups.get(0).store;
        int bytes = store.op == Op.STORE ? store.access().element().bytes : Integer.BYTES;
        if (bytes >= Integer.BYTES || strips * bytes % Integer.BYTES != 0) return null;
        Packing packing = new Packing(facts, bytes * Byte.SIZE);
        for (Value value : facts.body.values) if (facts.isInFastTrip(value) && !packing.supports(value)) return null;
        return packing;
    }

    private boolean supports(Value value) {
        if (value.isAccess()) {
            boolean isReadBack = value.op == Op.LOAD && facts.dependences.groupReadBy(value) != null;
            boolean isStream =
                    facts.isAdjacent(value) && facts.shapes.of(value.index()).isClosed();
            return isStream
                    && !isReadBack
                    && facts.shapes.of(value.memory()).isInvariant()
                    && value.access().element().bytes * Byte.SIZE == bits
                    && (value.op == Op.LOAD || isPackable(value.data()));
        }
        if (value.type != Type.I32) return false;
        for (Value arg : value.args) if (!isPackable(arg)) return false;
        return switch (value.op) {
            case ADD, SUB, NEG, AND, OR, XOR, NOT, SIGN_EXTEND_16 -> true;
            case SIGN_EXTEND_8 -> bits == Byte.SIZE;
            case MUL -> bits == Short.SIZE;
            case SHL -> isShort(value.args[1]);
            case SHR, USHR -> isShort(value.args[1]) && (isUnsigned(value.args[0]) || isSignedShift(value));
            default -> false;
        };
    }

    private boolean isPackable(Value value) {
        return facts.shapes.of(value).isInvariant() || facts.shapes.of(value).varies();
    }

    private boolean isShort(Value count) {
        return count.isConstant() && count.imm >= 0 && count.imm < bits;
    }

    /** Tells whether all bits above the element's are zero. */
    public boolean isUnsigned(Value value) {
        if (value.op == Op.LOAD)
            return value.access().element() == Element.U8 || value.access().element() == Element.U16;
        return value.op == Op.AND && value.args[1].isConstant() && value.args[1].imm >>> bits == 0;
    }

    /** Tells whether the bits that a shift to the right brings into the element are copies of its sign. */
    private boolean isSignedShift(Value shift) {
        Value value = shift.args[0];
        return value.op == Op.LOAD || value.op == (bits == Byte.SIZE ? Op.SIGN_EXTEND_8 : Op.SIGN_EXTEND_16);
    }
}
