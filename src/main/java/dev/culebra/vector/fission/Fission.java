package dev.culebra.vector.fission;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.vector.plan.LoopChooser;
import dev.culebra.vector.plan.VectorPlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * A function in which the loops that gain from a {@link FissionPlan} are split.
 *
 * @param choices for the new function
 * @param partly for each loop of the old function that was split, the lanes of its vector part
 */
public record Fission(LoopChooser choices, Map<Loop, Integer> partly) {
    /** Planning a fission takes time that is quadratic in the loop's size. This bounds the sum of the squares. */
    private static final long MAX_WORK = 50_000_000;

    private static final int MAX_FISSIONS = 32;

    /**
     * Splits the loops that gain. A loop may be split twice: its state first, and then from the rest, what must run
     * last.
     */
    public static Fission of(LoopChooser whole, boolean mayTakeSources) {
        Map<Loop, FissionPlan> splits = new HashMap<>();
        long work = 0;
        for (Loop loop : whole.missed.keySet()) {
            long square = (long) loop.size() * loop.size();
            if (work + square > MAX_WORK || splits.size() == MAX_FISSIONS) continue;
            work += square;
            FissionPlan split = mayTakeSources ? FissionPlan.of(loop, whole, true) : null;
            if (split == null) split = FissionPlan.of(loop, whole, false);
            if (split != null) splits.put(loop, split);
        }
        splits.keySet().removeAll(aroundAny(splits.keySet()));
        while (!splits.isEmpty()) {
            FissionCopier splitter = new FissionCopier(whole.function, splits);
            LoopChooser once = whole.of(splitter.run());
            Fission twice = mayTakeSources ? of(once, false) : new Fission(once, Map.of());
            Map<Loop, Integer> partly = new HashMap<>();
            for (Map.Entry<Loop, Block> each : splitter.parts.entrySet()) {
                Loop part = each.getValue().isLoopHeader() ? each.getValue().loop() : null;
                VectorPlan plan = once.planFor(part);
                Integer lanes =
                        plan != null ? Integer.valueOf(plan.lanes) : part == null ? null : twice.partly.get(part);
                if (lanes != null) partly.put(each.getKey(), lanes);
            }
            // A split only pays if its part is vectorised: try again without the others.
            if (!splits.keySet().retainAll(partly.keySet())) return new Fission(twice.choices, partly);
        }
        return new Fission(whole, Map.of());
    }

    /** Gives the loops around any of some loops. Those are not split, since of a nest only the innermost is. */
    public static Set<Loop> aroundAny(Set<Loop> loops) {
        Set<Loop> around = new HashSet<>();
        for (Loop loop : loops)
            for (Loop outer = loop.parent(); outer != null; outer = outer.parent()) around.add(outer);
        return around;
    }
}
