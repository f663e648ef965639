package dev.culebra.vector.emit;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.plan.VectorPlan;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds how many iterations to run before the fast loop, so that its vectors do not straddle cache lines. */
final class Alignment {
    /** From this many iterations, aligning the fast loop's accesses pays for the extra strip. */
    private static final int WORTHWHILE = 256;

    /** Before narrow lanes the head takes up to four strips, and their own iterations take a quarter of the time. */
    private static final int NARROW_WORTHWHILE = 16 * WORTHWHILE;

    private Alignment() {}

    /** Gives null if the loop is not to be aligned. {@code count} is how many iterations vector code runs. */
    static @Nullable Value head(VectorPlan plan, OverlapTests addresses, Value count, Builder b) {
        LoopFacts facts = plan.facts;
        boolean hasOwnStart = facts.recurrences.period() > 1 || facts.shapes.phase != null;
        // The order of a floating-point sum must not depend on where the arrays lie.
        if (!plan.costs.isLight() || hasOwnStart || facts.recurrences.reorderedSum() != null) return null;
        Value access = mostWorthAligning(plan);
        if (access == null) return null;
        int bytes = access.access().element().bytes;
        long vectorBytes = plan.narrow != null ? plan.narrow.iterations : (long) plan.lanes * bytes;
        // A guarded trip that is aligned as a whole never crosses a page.
        if (facts.speculation.guardedInFastLoop.contains(access)) vectorBytes *= Integer.highestOneBit(plan.strips);
        Value address = addresses.address(access);
        Value toBoundary = facts.direction > 0 ? b.op(Op.NEG, address) : b.op(Op.ADD, address, bytes);
        Value head = b.op(Op.SHR, b.op(Op.AND, toBoundary, vectorBytes - 1), Integer.numberOfTrailingZeros(bytes));
        return b.op(
                Op.SELECT, b.op(Op.LT, count, plan.narrow != null ? NARROW_WORTHWHILE : WORTHWHILE), b.i64(0), head);
    }

    /**
     * Picks the access whose alignment may align most others too: those in its array that are not known to lie askew.
     */
    private static @Nullable Value mostWorthAligning(VectorPlan plan) {
        LoopFacts facts = plan.facts;
        List<Value> streams = new ArrayList<>();
        for (Value value : facts.body.values) {
            if (!value.isAccess() || !facts.needed.isNeeded(value)) continue;
            boolean isClosed = facts.shapes.of(value.memory()).isInvariant()
                    && facts.shapes.of(value.index()).isClosed();
            if (isClosed && facts.isAdjacent(value)) streams.add(value);
        }
        Value best = null;
        int bestWorth = 0;
        for (Value stream : streams) {
            int worth = 0;
            for (Value other : streams) {
                int bytes = other.access().element().bytes;
                Long distance = Aliases.distance(stream, other);
                boolean mayFollow = other.memory() == stream.memory()
                        && (distance == null || distance % ((long) plan.lanes * bytes) == 0);
                // A wide access crosses cache lines more often. A tie goes to the first, so to a load, which measured
                // best.
                if (mayFollow) worth += bytes;
            }
            if (worth > bestWorth) {
                best = stream;
                bestWorth = worth;
            }
        }
        return best;
    }
}
