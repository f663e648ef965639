package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Position;
import dev.culebra.ir.Target;
import dev.culebra.ir.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which loops of a function to vectorise: in each nest, whichever level is expected to run fastest. */
final class Choices {

    /** Vector code is several times the size of its loop, so a function gets it for this many instructions at most. */
    private static final int MAX_VECTORISED = 40_000;

    /** Whatever a loop's size, the code around its vector form counts as this many instructions. */
    private static final int FIXED_SIZE = 100;

    /** Fission takes time that is quadratic in a loop's size. This bounds the sum of the squares. */
    private static final long MAX_FISSION_WORK = 50_000_000;

    private static final int MAX_FISSIONS = 32;

    final Function function;
    /** Loops that stay scalar, with nothing vectorised around or inside them, and why. Inner ones come first. */
    final Map<Loop, String> missed = new LinkedHashMap<>();

    private final Usage usage;
    private final Target target;
    private final double margin;
    private final Map<Loop, Plan> plans = new HashMap<>();
    private int made;
    private int vectorisedSize;
    private long fissionWork;

    /** A loop is vectorised if that is expected to cost less than {@code margin} times its scalar form. */
    Choices(Function function, Target target, double margin) {
        this.function = function;
        this.usage = new Usage(function);
        this.target = target;
        this.margin = margin;
        for (Loop loop : function.loops()) if (loop.parent() == null) choose(loop);
    }

    @Nullable
    Plan planFor(@Nullable Loop loop) {
        return plans.get(loop);
    }

    boolean isEmpty() {
        return plans.isEmpty();
    }

    /** Gives the cost of a run of the loop, with the best choice for it and the loops inside. */
    private double choose(Loop loop) {
        if (loop.header.isCold() || loop.header.role() == Block.Role.REPLAY) return 0;
        int plansBefore = made;
        int sizeBefore = vectorisedSize;
        double[] frequency = Prices.frequencies(loop);
        double scalar = Prices.ownIteration(loop, frequency, usage);
        for (Loop inner : loop.children())
            scalar += choose(inner) * frequency[inner.preheader().id() - loop.header.id()];
        try {
            int sizeAfter = sizeBefore + FIXED_SIZE + loop.size();
            if (sizeAfter > MAX_VECTORISED) {
                throw new Obstacle("a kernel's vector loops may have only " + MAX_VECTORISED + " instructions in all");
            }
            Plan plan = new Plan(loop, usage, target);
            double vector = plan.costs.perIteration();
            if (vector > margin * scalar) throw new Obstacle("as vector code it would be no faster");
            forgetInside(loop);
            plans.put(loop, plan);
            made++;
            vectorisedSize = sizeAfter;
            return vector * Prices.ROUNDS + Costs.SETTING_UP;
        } catch (Obstacle obstacle) {
            if (made == plansBefore) missed.put(loop, obstacle.cause());
            return scalar * Prices.ROUNDS;
        }
    }

    private void forgetInside(Loop loop) {
        for (Loop inner : loop.children()) {
            plans.remove(inner);
            missed.remove(inner);
            forgetInside(inner);
        }
    }

    /** The choices for another function, on the same terms. */
    Choices of(Function other) {
        return new Choices(other, target, margin);
    }

    @Nullable
    Split split(Loop loop, boolean sourcesFirst) {
        long work = (long) loop.size() * loop.size();
        if (fissionWork + work > MAX_FISSION_WORK) return null;
        Split split = Split.of(loop, usage, sourcesFirst, margin);
        fissionWork += split == null ? work : Math.max(work, MAX_FISSION_WORK / MAX_FISSIONS);
        return split;
    }

    /** {@code partly} has the lanes of the loops that were split. */
    List<LoopReport> reports(Map<Loop, Integer> partly) {
        Set<Loop> around = Rewriting.aroundAny(partly.keySet());
        List<LoopReport> reports = new ArrayList<>();
        Loop lastVectorised = null;
        for (Loop loop : function.loops()) {
            Position position = loop.header.position();
            Plan plan = plans.get(loop);
            Integer lanes = partly.get(loop);
            if (plan != null || lanes != null) lastVectorised = loop;
            if (plan != null) {
                reports.add(new LoopReport(position, plan.lanes, false, "runs in " + plan.lanes + " lanes"));
            } else if (lanes != null) {
                String note = "runs partly in " + lanes + " lanes, and the rest in order because " + missed.get(loop);
                reports.add(new LoopReport(position, lanes, false, note));
            } else if (lastVectorised != null && lastVectorised.contains(loop.header)) {
                reports.add(new LoopReport(position, 1, false, "runs as part of the vectorised loop around it"));
            } else if (missed.containsKey(loop) && !around.contains(loop)) {
                reports.add(new LoopReport(position, 1, true, "stays scalar because " + missed.get(loop)));
            } else if (isInColdLoop(loop)) {
                reports.add(new LoopReport(position, 1, true, "stays scalar because it is on a path that seldom runs"));
            } else {
                reports.add(new LoopReport(position, 1, false, "runs in order around a vectorised loop"));
            }
        }
        return reports;
    }

    private static boolean isInColdLoop(Loop loop) {
        for (Loop around = loop; around != null; around = around.parent()) if (around.header.isCold()) return true;
        return false;
    }
}
