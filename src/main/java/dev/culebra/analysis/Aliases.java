package dev.culebra.analysis;

import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Decides which accesses to memory may, or must, touch the same bytes. */
public final class Aliases {
    /** Two offsets below this differ by less than 2^31, so indices that are both in bounds differ by just as much. */
    private static final long MAX_OFFSET = 1 << 30;

    /** This bounds the depth to which two indices are compared. */
    private static final int MAX_DEPTH = 6;

    private Aliases() {}

    /** Tells whether an instruction may write memory. */
    public static boolean writes(Value value) {
        return value.op.writesMemory() || value.mayRecurse();
    }

    /** Tells whether two loads or stores could touch the same bytes, going by their memory and not their indices. */
    public static boolean mayShareMemory(Value x, Value y) {
        Region region = x.access().region();
        if (!region.mayOverlap(y.access().region())) return false;
        boolean areColumns =
                region == Region.STAGED && x.memory().isConstant() && y.memory().isConstant();
        return areColumns ? x.memory().imm == y.memory().imm : !areNamedApart(x.memory(), y.memory());
    }

    /** Tells whether both accesses index whole Java arrays of one type, which are the same array or share nothing. */
    public static boolean areLikeArrays(Value x, Value y) {
        Region region = x.access().region();
        return region == y.access().region() && !region.isUntyped() && region != Region.PRIVATE;
    }

    /** Tells whether an instruction that {@link #writes} can change what a load or a store touches. */
    public static boolean mayChange(Value write, Value access) {
        Region region = access.access().region();
        if (write.op == Op.CALL) return region != Region.CONSTANT;
        if (write.op != Op.STORE) return region == Region.PRIVATE && !areNamedApart(write.memory(), access.memory());
        if (!mayShareMemory(write, access)) return false;
        // Two arrays of a type are the same or apart, so elements with different indices never meet.
        boolean areArrays = areLikeArrays(write, access) && access.usesSlot() && write.usesSlot();
        Long distance = areArrays || haveSameMemory(write, access) ? distance(write, access) : null;
        return distance == null || (distance < bytesOf(write) && distance > -bytesOf(access));
    }

    private static boolean areNamedApart(Value memory, Value other) {
        Value root = baseOf(memory);
        Value otherRoot = baseOf(other);
        return root != otherRoot && isOwnMemory(root) && isOwnMemory(otherRoot);
    }

    /** Tells whether an address is that of the frame or of one local. A parameter or a select may be any of them. */
    private static boolean isOwnMemory(Value address) {
        return address.op == Op.LOCAL || address.op == Op.FRAME;
    }

    /** Tells whether two accesses start at the same byte. */
    public static boolean coincide(Value first, Value second) {
        if (!haveSameMemory(first, second)) return false;
        if (!first.index().type.isVector()) return liesAfter(first, second, 0);
        return first.memory() == second.memory()
                && first.index() == second.index()
                && first.access().sameAs(second.access());
    }

    /** Tells whether two accesses touch just the same bytes, as the same kind of number. */
    public static boolean areSamePlace(Value x, Value y) {
        Element first = x.access().element();
        Element second = y.access().element();
        return x.memory() == y.memory()
                && first.bytes == second.bytes
                && first.kind == second.kind
                && liesAfter(x, y, 0);
    }

    private static boolean haveSameMemory(Value first, Value second) {
        Value a = first.memory();
        Value b = second.memory();
        return a == b || (a.type == Type.I64 && baseOf(a) == baseOf(b));
    }

    /** Gives how many bytes {@code to} starts after {@code from} if both are in one memory; null if that varies. */
    public static @Nullable Long distance(Value from, Value to) {
        Value i = from.index();
        Value j = to.index();
        if (i.type.isVector() || j.type.isVector()) return null;
        if (i.isConstant() && j.isConstant()) return fixedPart(to) - fixedPart(from);
        int scale = from.access().scale();
        if (scale != to.access().scale() || !areEqual(baseOf(i), baseOf(j), MAX_DEPTH)) return null;
        return fixedPart(to) - fixedPart(from);
    }

    /** Tells whether the {@link #distance} between two accesses is known to be so many bytes. */
    public static boolean liesAfter(Value from, Value to, long bytes) {
        Long distance = distance(from, to);
        return distance != null && distance == bytes;
    }

    /** Value numbering misses a computation that stands in both arms of a branch, so this compares by structure. */
    private static boolean areEqual(Value x, Value y, int depth) {
        if (x == y) return true;
        if (depth == 0 || x.op != y.op || x.type != y.type || !x.op.isLanewise()) return false;
        for (int k = 0; k < x.args.length; k++) if (!areEqual(x.args[k], y.args[k], depth - 1)) return false;
        return true;
    }

    /** Gives the part of an access's offset in bytes that is constant. */
    public static long fixedPart(Value access) {
        Value memory = access.memory();
        Value index = access.index();
        long steps = index.isConstant() ? index.imm : offsetOf(index);
        return (memory.type == Type.I64 ? offsetOf(memory) : 0)
                + steps * access.access().scale()
                + access.access().displacement();
    }

    /** Gives the value to which another adds a small constant, or else that other. */
    public static Value baseOf(Value value) {
        return offsetOf(value) != 0 ? value.args[0] : value;
    }

    /** Gives the small constant that a value adds to its {@link #baseOf base}, or 0. */
    public static long offsetOf(Value value) {
        long offset =
                value.op == Op.ADD && value.type.isInteger() && value.args[1].isConstant() ? value.args[1].imm : 0;
        return offset > -MAX_OFFSET && offset < MAX_OFFSET ? offset : 0;
    }

    public static int bytesOf(Value access) {
        return access.data().type.lanes * access.access().element().bytes;
    }
}
