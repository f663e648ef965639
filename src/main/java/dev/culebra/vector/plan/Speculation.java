package dev.culebra.vector.plan;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LikelyStrides;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.Recurrences;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Finds the loads of native memory that a trip may make although Java would not. That happens when an earlier iteration
 * of the trip leaves the loop at a test that the trip meets only after the load. Such a load must stay in a page that
 * Java is known to have read, which a guard before it sees to.
 */
public final class Speculation {
    /** With lanes further apart than this, too many trips would cross a page. */
    private static final int MAX_BYTE_STRIDE = 32;

    private static final int MAX_GUARDS = 64;

    /**
     * This holds the loads that need a guard in the masked loop, and those of them that need one in the fast loop too.
     */
    public final Set<Value> guarded = new LinkedHashSet<>();

    public final Set<Value> guardedInFastLoop = new HashSet<>();

    /**
     * This says whether a load that cannot be guarded is safe only in the fast loop's window, where all vector code
     * must stay.
     */
    public boolean needsFastWindow;

    /** This is true if the fast loop leaves out guards that it would need but for {@link Recurrence#checkEarly}. */
    public boolean needsEarlyChecks;

    private final LoopBody body;

    /** This holds, by block index, the indices of the blocks that lead to it without going round a loop. */
    private final List<BitSet> ancestors = new ArrayList<>();

    Speculation(
            LoopBody body,
            ShapeAnalysis shapes,
            LikelyStrides strides,
            HoistedTests tests,
            NeededValues needed,
            Recurrences recurrences)
            throws Obstacle {
        this.body = body;
        // A recurrence makes its tests at the trip's end, so not even the first lane has passed them.
        Set<Value> deferred = new LinkedHashSet<>();
        for (Value test : tests.remaining) if (recurrences.ownerOf(test) != null) deferred.add(test);
        for (Value load : body.values) {
            if (load.op != Op.LOAD || !load.access().region().mayFault() || !needed.isNeeded(load)) continue;
            if (recurrences.ownerOf(load) != null) continue;
            for (Recurrence recurrence : recurrences.all()) if (recurrence.overruns(load.block)) throw readsAhead(load);
            boolean isAhead = false;
            boolean isAheadInFastLoop = false;
            boolean isAheadOfRecurrence = false;
            for (Value test : deferred) if (precedes(test, load)) throw readsAhead(load);
            for (Value test : tests.remaining.reversed()) {
                if (precedes(test, load) && !shareInnerLoop(test, load)) continue;
                isAhead = true;
                boolean isDeferred = deferred.contains(test);
                isAheadOfRecurrence |= isDeferred;
                isAheadInFastLoop = !isDeferred && !tests.isSettled(test, true);
                if (isAheadInFastLoop) break;
            }
            if (!isAhead) continue;
            // A guard cuts trips where pages end, which would make the order of a sum depend on addresses.
            boolean mayGuard = guarded.size() < MAX_GUARDS && recurrences.reorderedSum() == null;
            if (mayGuard && staysNearby(load, shapes, strides)) {
                guarded.add(load);
                if (isAheadInFastLoop) guardedInFastLoop.add(load);
                else needsEarlyChecks |= isAheadOfRecurrence;
            } else if (isAheadInFastLoop || isAheadOfRecurrence) {
                throw readsAhead(load);
            } else {
                needsFastWindow = true;
            }
        }
    }

    private static Obstacle readsAhead(Value load) {
        return new Obstacle("lanes might read native memory that Java never reaches", load);
    }

    /** Tells whether the lanes of a load mostly lie in one page. */
    private static boolean staysNearby(Value load, ShapeAnalysis shapes, LikelyStrides strides) {
        if (!shapes.of(load.memory()).isInvariant()) return false;
        Shape index = shapes.operand(load, 1);
        if (index.varies()) return strides.isMostlyCheap(load);
        long limit = MAX_BYTE_STRIDE / load.access().scale();
        return index.stride() >= -limit && index.stride() <= limit;
    }

    /** Tells whether an iteration can get from a test to a load, so that a trip makes the test first. */
    private boolean precedes(Value test, Value load) {
        if (test.block == load.block) return !test.op.isTerminator() && test.id < load.id;
        while (ancestors.size() <= body.indexOf(load.block)) {
            Block block = body.blocks.get(ancestors.size());
            BitSet before = new BitSet();
            for (Block from : block.predecessors()) {
                if (block == body.header || from.id() >= block.id()) continue;
                before.or(ancestors.get(body.indexOf(from)));
                before.set(body.indexOf(from));
            }
            ancestors.add(before);
        }
        return ancestors.get(body.indexOf(load.block)).get(body.indexOf(test.block));
    }

    private boolean shareInnerLoop(Value test, Value load) {
        Loop inner = LoopBody.outermostLeft(load.block, body.header);
        return inner != null && inner.defines(test);
    }
}
