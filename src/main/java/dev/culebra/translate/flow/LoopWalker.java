package dev.culebra.translate.flow;

import dev.culebra.ir.Block;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.BlockWorklist;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.CurrentPoint.Attempt;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopPlan;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OpenLoop;
import java.util.BitSet;
import java.util.List;

/**
 * Chooses how to walk each loop. Most are left to {@link CarriedLoops}. A loop is <em>unrolled</em> when its body needs an
 * index as a constant, and goes to the {@link LoopSpecialiser} under {@code Jit.constant}. The body asks for those two
 * as it is walked, by a {@link LoopRetry}.
 */
final class LoopWalker {
    /** Unrolling for a local array's sake is not worth more instructions than this. */
    private static final int MAX_UNROLLED_SIZE = 20_000;

    private final CurrentPoint here;
    private final Library library;
    private final Findings findings;
    private final LoopNest loopNest;
    private final Branches branches;
    private final CarriedLoops carriedLoops;
    private final LoopSpecialiser loopSpecialiser;
    private final PcSwitch pcSwitch;

    LoopWalker(
            CurrentPoint here,
            Library library,
            Findings findings,
            LoopNest loopNest,
            Branches branches,
            CarriedLoops carriedLoops,
            LoopSpecialiser loopSpecialiser,
            PcSwitch pcSwitch) {
        this.here = here;
        this.library = library;
        this.findings = findings;
        this.loopNest = loopNest;
        this.branches = branches;
        this.carriedLoops = carriedLoops;
        this.loopSpecialiser = loopSpecialiser;
        this.pcSwitch = pcSwitch;
    }

    /** Walks the whole loop whose header is at this place of the current method. */
    void walk(BlockWorklist body, int header) {
        OpenLoop loop = loopNest.open(body, header);
        try {
            BitSet assigned = loop.frame.method.assignedIn(header);
            addEvidentKeys(loop, assigned);
            if (loopNest.isCopying() && assignsKey(loop.frame, assigned)) loop.plan.unrollLimit = Limits.COPIES;
            AbstractState entry = here.state();
            while (!walkByPlan(loop, assigned, entry)) here.b().at(loop.position);
        } finally {
            loopNest.close(loop);
        }
    }

    /** The usual {@code pc = Jit.constant(pc)} needs no attempt to find it. */
    private void addEvidentKeys(OpenLoop loop, BitSet assigned) {
        if (!findings.honoursHints() || !loop.plan.keys.isEmpty()) return;
        BitSet hinted = loop.frame.method.hintedIn(loop.header);
        hinted.and(assigned);
        hinted.and(loop.live);
        for (int local = hinted.nextSetBit(0); local >= 0; local = hinted.nextSetBit(local + 1)) {
            loop.plan.keys.add(AbstractState.location(AbstractState.LOCALS, local));
        }
    }

    /** An inner loop that moves the program counter, to find a matching bracket say, must leave it constant. */
    private static boolean assignsKey(InlinedCall frame, BitSet assigned) {
        for (int local = assigned.nextSetBit(0); local >= 0; local = assigned.nextSetBit(local + 1)) {
            if (frame.keys.contains(AbstractState.location(AbstractState.LOCALS, local))) return true;
        }
        return false;
    }

    private boolean walkByPlan(OpenLoop loop, BitSet assigned, AbstractState entry) {
        LoopPlan plan = loop.plan;
        Attempt attempt = here.attempt(Block.Role.PLAIN);
        here.setState(entry.copy());
        try {
            if (!plan.keys.isEmpty() && !plan.isHintDropped) loopSpecialiser.walk(loop);
            else if (!plan.counters.isEmpty()) pcSwitch.walk(loop, assigned);
            else if (plan.unrollLimit > 0 && !plan.cannotUnroll) unroll(loop);
            else if (!seldomRepeats(loop) || peel(loop))
                carriedLoops.walk(loop.body, loop.header, loop, plan, assigned);
            return true;
        } catch (LoopRetry retry) {
            if (retry.loop != loop) throw retry;
            here.abandon(attempt, entry);
            return false;
        }
    }

    /** A generator's loop over rejected draws nearly always ends at once, and would keep the loop around it out of lanes. */
    private boolean seldomRepeats(OpenLoop loop) {
        return library.chanceOfRetry(loop.frame.method) == 0
                && !here.b().current().isCold();
    }

    /** Walks one iteration as straight code, and tells whether there may be another. */
    private boolean peel(OpenLoop loop) {
        List<Edge> back = carriedLoops.walkBody(loop.body, loop.header, loop);
        if (!back.isEmpty()) branches.join(back, loop.live);
        return !back.isEmpty();
    }

    private void unroll(OpenLoop loop) {
        int sizeBefore = here.size();
        loop.isUnrollingObjects = loop.plan.isOverObjects;
        try {
            for (int done = 0; done <= loop.plan.unrollLimit; done++) {
                if (!loop.isUnrollingObjects && here.size() - sizeBefore > MAX_UNROLLED_SIZE) break;
                if (!peel(loop)) return;
            }
        } finally {
            loop.isUnrollingObjects = false;
        }
        loop.plan.cannotUnroll = true;
        throw new LoopRetry(loop);
    }
}
