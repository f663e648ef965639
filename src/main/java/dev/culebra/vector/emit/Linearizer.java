package dev.culebra.vector.emit;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.plan.VectorPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns the control flow of one iteration into that of a trip of the vector loop. It walks the tree of {@link LoopBody};
 * each subtree gives an {@link MaskedEffects}, which its parent folds into its own.
 *
 * <p>A branch that all lanes take alike stays a branch. Otherwise both arms run, each under a mask, and a costly arm is
 * skipped when no lane wants it. So {@code &&}, {@code continue} and an inlined {@code return} are one case:
 *
 * <pre>
 * if (x &lt; 0) y = 0;             m = x &lt; 0;  y = 0
 * else y = slow(x);       ==&gt;   if (any(!m)) y = select(m, y, slow(x))
 * </pre>
 *
 * An inner loop goes round while any lane is in it. A lane that would leave the vectorised loop itself abandons the
 * trip, which has stored nothing yet, and the scalar loop replays it.
 */
final class Linearizer {
    private final VectorPlan plan;
    private final LoopFacts facts;
    private final LoopBody body;
    private final StripBuilder strips;
    private final Builder b;
    private final Widener widener;
    private final VectorIteration trip;

    Linearizer(VectorPlan plan, VectorIteration trip, Widener widener) {
        this.plan = plan;
        this.facts = plan.facts;
        this.trip = trip;
        this.widener = widener;
        body = facts.body;
        strips = trip.strips;
        b = strips.b;
    }

    /** Emits the iteration, and gives its stores and updates, and the arguments for the loop's header. */
    MaskedEffects run(ActiveLanes active) {
        return subtree(body.header, active, null);
    }

    /**
     * Runs a block and all that hangs from it. Where all lanes meet again it goes on in a loop, not by recursion. With
     * {@code round}, this is a round of that inner loop, and lanes that leave it are retired as early as possible.
     */
    private MaskedEffects subtree(Block root, ActiveLanes entering, @Nullable InnerLoop round) {
        MaskedEffects done = new MaskedEffects(strips);
        trip.underWay.add(done);
        ActiveLanes active = entering;
        for (Block block = root; block != null; ) {
            Loop loop = block.loop();
            boolean entersLoop = block.isLoopHeader() && block != body.header && (round == null || block != root);
            List<Block> children;
            if (loop != null && entersLoop) {
                done.add(innerLoop(loop, active), strips.yes);
                children = body.sequels(loop);
            } else {
                widener.widen(block, active, done);
                leave(block, active, done);
                children = body.children(block);
            }
            block = null;
            List<Block> order = inEmissionOrder(children);
            for (Block child : order) {
                done.reconverge();
                if (!done.entries.containsKey(child)) continue;
                if (round != null && round.isOnlyWayOn(child, done)) active = round.retireOthers(child, done);
                MaskedEffects.Effect arrival = done.remove(child);
                widener.bindParameters(child, arrival.values());
                if (child == order.getLast() && done.targets().isEmpty()) block = child;
                else overlay(child, arrival.when(), active, done);
            }
        }
        done.reconverge();
        trip.underWay.removeLast();
        return done;
    }

    /**
     * Orders a block's children. The arm that may be skipped goes last, so that merging its results is skipped with it.
     */
    private List<Block> inEmissionOrder(List<Block> children) {
        if (children.size() < 2 || children.get(0).dominator().successors().length != 2) return children;
        Block[] arms = children.get(0).dominator().successors();
        if (!children.contains(arms[0]) || !children.contains(arms[1])) return children;
        int last = plan.costs.isWorthSkipping(arms[0]) && (arms[0].isCold() || !plan.costs.isWorthSkipping(arms[1]))
                ? 0
                : 1;
        List<Block> order = new ArrayList<>(children);
        order.removeAll(Arrays.asList(arms));
        order.addAll(0, List.of(arms[1 - last], arms[last]));
        return order;
    }

    /** Runs a subtree for the lanes {@code when}, and adds its outcome to {@code done}. */
    private void overlay(Block child, Lanes when, ActiveLanes active, MaskedEffects done) {
        Lanes among = when.isUniform() ? strips.yes : when;
        Lanes mask = strips.and(active.mask(), among);
        if (!when.isUniform() && !plan.costs.isWorthSkipping(child)) {
            done.add(subtree(child, new ActiveLanes(mask, false), null), among);
            return;
        }
        boolean isMeasured = child.isMeasured() && !when.isUniform();
        Block taken = isMeasured && !child.isCold() ? b.block(plan.costs.chanceOfAny(child)) : b.blockLike(child);
        Block skipped = b.block();
        b.branch(when.isUniform() ? when.first() : strips.any(mask), taken, skipped);
        List<MaskedEffects.PendingPath> paths = new ArrayList<>(2);
        if (b.tryEnter(taken)) {
            MaskedEffects both = done.copy();
            both.add(subtree(child, new ActiveLanes(mask, active.isOccupied() || !when.isUniform()), null), among);
            paths.add(new MaskedEffects.PendingPath(b.suspend(), both));
        }
        if (b.tryEnter(skipped)) paths.add(new MaskedEffects.PendingPath(b.suspend(), done.copy()));
        done.becomeJoinOf(paths);
    }

    private void leave(Block block, ActiveLanes active, MaskedEffects done) {
        Value end = block.terminator();
        Block[] successors = block.successors();
        if (end.op == Op.JUMP) {
            done.add(successors[0], strips.yes, widener.arguments(block));
        } else if (end.op == Op.BRANCH && body.mayLeave(end)) {
            widener.test(end, active);
            done.add(successors[body.staysWhen(end) ? 0 : 1], strips.yes, List.of());
        } else if (trip.values.get(end.args[0]).isUniform()
                && body.children(block).containsAll(List.of(successors))) {
            forkAlike(block, active, done);
        } else {
            Lanes[] conditions = strips.waysFrom(end, trip.values.get(end.args[0]));
            for (int k = 0; k < successors.length; k++) {
                if (body.loop.contains(successors[k])) done.add(successors[k], conditions[k], List.of());
                else trip.abandonIf(strips.and(active.mask(), conditions[k]));
            }
        }
    }

    private void forkAlike(Block block, ActiveLanes active, MaskedEffects done) {
        Value end = block.terminator();
        Block[] arms = block.successors();
        Block[] copies = new Block[arms.length];
        for (int k = 0; k < arms.length; k++) copies[k] = b.blockLike(arms[k]);
        Value subject = trip.values.get(end.args[0]).first();
        if (end.op == Op.BRANCH) b.branch(subject, copies[0], copies[1]);
        else b.switchOn(subject, end.numbers(), copies);
        List<MaskedEffects.PendingPath> paths = new ArrayList<>();
        for (int k = 0; k < arms.length; k++) {
            if (!b.tryEnter(copies[k])) continue;
            MaskedEffects both = done.copy();
            both.add(subtree(arms[k], active, null), strips.yes);
            paths.add(new MaskedEffects.PendingPath(b.suspend(), both));
        }
        done.becomeJoinOf(paths);
    }

    /**
     * Emits an inner loop. At least one lane enters it, since a subtree with a loop is always skipped when none does.
     */
    private MaskedEffects innerLoop(Loop loop, ActiveLanes active) {
        InnerLoop round = new InnerLoop(facts, loop, trip, widener, active);
        return round.close(subtree(loop.header, round.active(), round));
    }
}
