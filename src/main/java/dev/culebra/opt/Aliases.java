package dev.culebra.opt;

import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** Which accesses to memory may, or must, touch the same bytes. */
final class Aliases {
    private static final long UNKNOWN = Long.MIN_VALUE;
    /** Two offsets below this differ by less than 2^31, so indices that are both in bounds differ by just as much. */
    private static final long MAX_OFFSET = 1 << 30;

    private Aliases() {}

    static boolean writes(Value value) {
        return switch (value.op) {
            case STORE, SUM_BEGIN, SUM_ADD -> true;
            case CALL -> !value.isPure();
            default -> false;
        };
    }

    /** Whether an instruction that {@link #writes} can change what a load or a store touches. */
    static boolean mayChange(Value write, Value access) {
        Region region = access.access().region();
        if (write.op == Op.CALL) return region != Region.CONSTANT;
        if (!region.mayOverlap(write.op == Op.STORE ? write.access().region() : Region.PRIVATE)) return false;
        Value root = baseOf(access.memory());
        Value otherRoot = baseOf(write.memory());
        if (region == Region.PRIVATE && root != otherRoot) return !isOwnMemory(root) || !isOwnMemory(otherRoot);
        if (write.op != Op.STORE) return true;
        // Two arrays of a type are the same or apart, so elements with different indices never meet.
        boolean isArrays = !region.isUntyped() && region == write.access().region() && root.type == Type.I32;
        long distance = isArrays || haveSameMemory(write, access) ? distance(write, access) : UNKNOWN;
        return distance == UNKNOWN || (distance < bytesOf(write) && distance > -bytesOf(access));
    }

    /** Whether an address is that of the frame or of one local. A parameter or a select may be any of them. */
    private static boolean isOwnMemory(Value address) {
        return address.op == Op.LOCAL || address.op == Op.FRAME;
    }

    /** Whether two accesses start at the same byte. */
    static boolean coincide(Value first, Value second) {
        if (!haveSameMemory(first, second)) return false;
        if (!first.index().type.isVector()) return distance(first, second) == 0;
        return first.memory() == second.memory()
                && first.index() == second.index()
                && first.access().sameAs(second.access());
    }

    private static boolean haveSameMemory(Value first, Value second) {
        Value a = first.memory();
        Value b = second.memory();
        return a == b || (a.type == Type.I64 && baseOf(a) == baseOf(b));
    }

    /** How many bytes the second access starts after the first, if both were to the same memory. */
    static long distance(Value first, Value second) {
        Value i = first.index();
        Value j = second.index();
        boolean areFixed = i.isConstant() && j.isConstant();
        boolean moveTogether = baseOf(i) == baseOf(j)
                && first.access().scale() == second.access().scale();
        if (i.type.isVector() || j.type.isVector() || !(areFixed || moveTogether)) return UNKNOWN;
        return fixedPart(second) - fixedPart(first);
    }

    /** The part of an access's offset in bytes that is constant. */
    static long fixedPart(Value access) {
        Value memory = access.memory();
        Value index = access.index();
        long steps = index.isConstant() ? index.imm : offsetOf(index);
        return (memory.type == Type.I64 ? offsetOf(memory) : 0)
                + steps * access.access().scale()
                + access.access().displacement();
    }

    /** The value to which another adds a small constant, or else that other. */
    static Value baseOf(Value value) {
        return offsetOf(value) != 0 ? value.args[0] : value;
    }

    /** The small constant that a value adds to its {@link #baseOf base}, or 0. */
    static long offsetOf(Value value) {
        long offset =
                value.op == Op.ADD && value.type.isInteger() && value.args[1].isConstant() ? value.args[1].imm : 0;
        return offset > -MAX_OFFSET && offset < MAX_OFFSET ? offset : 0;
    }

    static int bytesOf(Value access) {
        return access.data().type.lanes * access.access().element().bytes;
    }
}
