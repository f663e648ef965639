package dev.culebra.vector.plan;

import dev.culebra.analysis.BlockFrequencies;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Target;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.Recurrences;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides which loops of a function to vectorise: in each nest, whichever level is expected to run fastest. */
public final class LoopChooser {

    /** Vector code is several times the size of its loop, so a function gets it for this many instructions at most. */
    private static final int MAX_VECTORISED = 40_000;

    /** Whatever a loop's size, the code around its vector form counts as this many instructions. */
    private static final int FIXED_SIZE = 100;

    public final Function function;
    /** This says why each loop stays scalar, with nothing vectorised around or inside it. Inner loops come first. */
    public final Map<Loop, String> missed = new LinkedHashMap<>();

    public final Usage usage;
    public final BlockFrequencies frequencies;
    private final Target target;
    public final double margin;
    private final boolean fastMath;
    private final Map<Loop, VectorPlan> plans = new HashMap<>();
    private int made;
    private int vectorisedSize;

    /** A loop is vectorised if that is expected to cost less than {@code margin} times its scalar form. */
    public LoopChooser(Function function, Target target, double margin, boolean fastMath) {
        this.function = function;
        this.usage = new Usage(function);
        this.frequencies = BlockFrequencies.forCosts(function);
        this.target = target;
        this.margin = margin;
        this.fastMath = fastMath;
        for (Loop loop : function.loops()) if (loop.parent() == null) choose(loop);
    }

    public @Nullable VectorPlan planFor(@Nullable Loop loop) {
        return plans.get(loop);
    }

    /** Tells whether some plan changes the order of a floating-point sum. */
    public boolean reordersSum() {
        for (VectorPlan plan : plans.values()) if (plan.facts.recurrences.reorderedSum() != null) return true;
        return false;
    }

    public boolean isEmpty() {
        return plans.isEmpty();
    }

    /** Gives the cost of a run of the loop, with the best choice for it and the loops inside. */
    private double choose(Loop loop) {
        if (loop.header.isCold()) return 0;
        if (loop.header.role() == Block.Role.REPLAY || loop.header.role() == Block.Role.VECTOR) {
            for (Loop inner : loop.children()) choose(inner);
            return 0;
        }
        int plansBefore = made;
        int sizeBefore = vectorisedSize;
        double ownCost = OpCosts.ownIteration(loop, frequencies, usage);
        double rounds = frequencies.rounds(loop);
        double scalar = ownCost;
        for (Loop inner : loop.children()) scalar += choose(inner) * frequencies.perIteration(inner.preheader(), loop);
        try {
            int sizeAfter = sizeBefore + FIXED_SIZE + loop.size();
            if (sizeAfter > MAX_VECTORISED) {
                throw new Obstacle("a kernel's vector loops may have only " + MAX_VECTORISED + " instructions in all");
            }
            VectorPlan plan = new VectorPlan(new LoopFacts(loop, usage, fastMath), frequencies, target, ownCost);
            double vector = costOf(plan, scalar);
            forgetInside(loop);
            plans.put(loop, plan);
            made++;
            vectorisedSize = sizeAfter;
            return Math.min(vector * rounds + LoopCost.SETTING_UP, scalar * rounds);
        } catch (Obstacle obstacle) {
            if (made == plansBefore) missed.put(loop, obstacle.cause());
            return scalar * rounds;
        }
    }

    /** Gives the cycles for an iteration of a plan, or refuses it if that is not enough less than the scalar loop's. */
    private double costOf(VectorPlan plan, double scalar) throws Obstacle {
        Recurrences recurrences = plan.facts.recurrences;
        double vector = plan.cost(scalar);
        for (Recurrence recurrence : recurrences.all()) {
            Recurrence.Wait wait = recurrence.waits();
            if (wait == null) continue;
            double waited = wait.cycles() * frequencies.perIteration(wait.block(), plan.facts.body.loop);
            vector = Math.max(vector, waited);
            if (vector > margin * OpCosts.overlapped(scalar, waited)) throw wait.obstacle();
        }
        Value reordered = recurrences.reorderedSum();
        if (vector > margin * scalar) throw new Obstacle("as vector code it would be no faster");
        // Sums come last, so that the report names the option only where nothing else is in the way.
        if (reordered != null && !fastMath) throw mustKeepOrder(reordered);
        Value ordered = recurrences.orderedSum();
        if (ordered == null) return vector;
        // Vector code waits for an addition in every iteration, and scalar code only where it makes one.
        double waited = OpCosts.ADDITION_LATENCY * frequencies.perIteration(ordered.block, plan.facts.body.loop);
        vector = Math.max(vector, OpCosts.ADDITION_LATENCY);
        if (vector > margin * OpCosts.overlapped(scalar, waited)) throw mustKeepOrder(ordered);
        return vector;
    }

    private static Obstacle mustKeepOrder(Value sum) {
        return new Obstacle(
                "a floating-point sum must keep its order, except with Engine.fastMath() or Range.sumDouble", sum);
    }

    private void forgetInside(Loop loop) {
        for (Loop inner : loop.children()) {
            plans.remove(inner);
            missed.remove(inner);
            forgetInside(inner);
        }
    }

    /** Gives the choices for another function, on the same terms. */
    public LoopChooser of(Function other) {
        return new LoopChooser(other, target, margin, fastMath);
    }
}
