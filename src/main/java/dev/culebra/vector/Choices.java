package dev.culebra.vector;

import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Position;
import dev.culebra.ir.Target;
import dev.culebra.ir.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decides which loops of a function to vectorise: in each nest, whichever level is expected to run fastest. */
final class Choices {
    /** Starting and ending a vector loop, in cycles. */
    private static final double SETTING_UP = 25;
    /** The estimates are rough, so a vector loop must promise a clear gain. */
    private static final double MARGIN = 0.85;

    private final Usage usage;
    private final Target target;
    private final Map<Loop, Plan> plans = new HashMap<>();
    private final Map<Loop, String> obstacles = new HashMap<>();
    private final List<LoopReport> reports = new ArrayList<>();

    Choices(Function function, Usage usage, Target target) {
        this.usage = usage;
        this.target = target;
        for (Loop loop : function.loops()) {
            if (loop.parent() != null) continue;
            choose(loop);
            report(loop, null);
        }
    }

    @Nullable
    Plan planFor(Loop loop) {
        return plans.get(loop);
    }

    boolean isEmpty() {
        return plans.isEmpty();
    }

    List<LoopReport> reports() {
        return reports;
    }

    /** Gives the cost of a run of the loop, with the best choice for it and the loops inside. */
    private double choose(Loop loop) {
        double[] frequency = Prices.frequencies(loop);
        double scalar = Prices.ownIteration(loop, frequency, usage);
        for (Loop inner : loop.children()) scalar += choose(inner) * frequency[inner.preheader().id() - loop.header.id()];
        try {
            if (loop.header.isCold()) throw new Obstacle("it seldom runs");
            Plan plan = new Plan(loop, usage, target);
            double vector = plan.costs.perIteration();
            if (vector > MARGIN * scalar && !Vectorizer.IGNORES_COST) throw new Obstacle("as vector code it would be no faster");
            plans.put(loop, plan);
            return vector * Prices.ROUNDS + SETTING_UP;
        } catch (Obstacle obstacle) {
            obstacles.put(loop, obstacle.cause());
            return scalar * Prices.ROUNDS;
        }
    }

    /** Tells whether this loop or one inside is vectorised. Those inside a vectorised loop lose their own plans. */
    private boolean report(Loop loop, @Nullable Plan around) {
        if (around != null) plans.remove(loop);
        Plan plan = plans.get(loop);
        int place = reports.size();
        boolean hasVectorInside = false;
        for (Loop inner : loop.children()) hasVectorInside |= report(inner, plan != null ? plan : around);
        Position position = loop.header.position();
        if (plan != null) {
            String strips = plan.strips > 1 ? ", " + plan.strips + " vectors at a time" : "";
            reports.add(place, new LoopReport(position, plan.lanes, false, "runs in " + plan.lanes + " lanes" + strips));
        } else if (around != null) {
            reports.add(place, new LoopReport(position, 1, false, "runs in the lanes of the loop around it"));
        } else if (hasVectorInside) {
            reports.add(place, new LoopReport(position, 1, false, "runs in order around a vectorised loop"));
        } else if (!loop.header.isCold()) {
            reports.add(place, new LoopReport(position, 1, true, "stays scalar because " + obstacles.get(loop)));
        }
        return plan != null || hasVectorInside;
    }
}
