package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Element;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** What can be said of two addresses without running the program. */
final class Addresses {
    private static final int MAX_DEPTH = 6;

    private Addresses() {}

    /** Whether two loads or stores could touch the same bytes, going by what they are in. */
    static boolean mayShareMemory(Value x, Value y) {
        boolean areNamedApart = x.memory() != y.memory() && isNamed(x.memory()) && isNamed(y.memory());
        return !areNamedApart && x.access().region().mayOverlap(y.access().region());
    }

    private static boolean isNamed(Value memory) {
        return memory.op == Op.LOCAL || memory.op == Op.FRAME;
    }

    /** Whether both index whole Java arrays of one type, which are either the same array or share nothing. */
    static boolean areLikeArrays(Value x, Value y) {
        Region region = x.access().region();
        return region == y.access().region() && !region.isUntyped() && region != Region.PRIVATE;
    }

    /** If the two were in the same memory, how many bytes the first lies after the second; null if that is not fixed. */
    static @Nullable Long distance(Value x, Value y) {
        Access first = x.access();
        Access second = y.access();
        if (first.scale() != second.scale() || !areEqual(root(x.index()), root(y.index()), MAX_DEPTH)) return null;
        long indices = x.index().type.kind.normalize(offset(x.index()) - offset(y.index()));
        return indices * first.scale() + first.displacement() - second.displacement();
    }

    /** Whether both touch just the same bytes. */
    static boolean areSamePlace(Value x, Value y) {
        Long distance = distance(x, y);
        Element first = x.access().element();
        Element second = y.access().element();
        return distance != null
                && distance == 0
                && x.memory() == y.memory()
                && first.bytes == second.bytes
                && first.kind == second.kind;
    }

    private static boolean addsConstant(Value index) {
        return (index.op == Op.ADD || index.op == Op.SUB) && index.args[1].isConstant();
    }

    private static Value root(Value index) {
        while (addsConstant(index)) index = index.args[0];
        return index;
    }

    private static long offset(Value index) {
        long offset = 0;
        for (; addsConstant(index); index = index.args[0])
            offset += index.op == Op.ADD ? index.args[1].imm : -index.args[1].imm;
        return offset;
    }

    /** Value numbering misses a computation that stands in both arms of a branch. */
    private static boolean areEqual(Value x, Value y, int depth) {
        if (x == y) return true;
        if (depth == 0 || x.op != y.op || x.type != y.type || !x.op.isLanewise()) return false;
        for (int k = 0; k < x.args.length; k++) if (!areEqual(x.args[k], y.args[k], depth - 1)) return false;
        return true;
    }
}
