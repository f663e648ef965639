package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * A function in which the loops that gain from a {@link Split} are split.
 *
 * @param choices for the new function
 * @param partly for each loop of the old function that was split, the lanes of its vector part
 */
record Rewriting(Choices choices, Map<Loop, Integer> partly) {
    /** A loop may be split twice: its state first, and then from the rest, what must run last. */
    static Rewriting of(Choices whole, boolean mayTakeSources) {
        Map<Loop, Split> splits = new HashMap<>();
        for (Loop loop : whole.missed.keySet()) {
            Split split = mayTakeSources ? whole.split(loop, true) : null;
            if (split == null) split = whole.split(loop, false);
            if (split != null) splits.put(loop, split);
        }
        splits.keySet().removeAll(aroundAny(splits.keySet()));
        while (!splits.isEmpty()) {
            Splitter splitter = new Splitter(whole.function, splits);
            Choices once = whole.of(splitter.run());
            Rewriting twice = mayTakeSources ? of(once, false) : new Rewriting(once, Map.of());
            Map<Loop, Integer> partly = new HashMap<>();
            for (Map.Entry<Loop, Block> each : splitter.parts.entrySet()) {
                Loop part = each.getValue().isLoopHeader() ? each.getValue().loop() : null;
                Plan plan = once.planFor(part);
                Integer lanes =
                        plan != null ? Integer.valueOf(plan.lanes) : part == null ? null : twice.partly.get(part);
                if (lanes != null) partly.put(each.getKey(), lanes);
            }
            // A split only pays if its part is vectorised: try again without the others.
            if (!splits.keySet().retainAll(partly.keySet())) return new Rewriting(twice.choices, partly);
        }
        return new Rewriting(whole, Map.of());
    }

    /** Of a nest, only the innermost loop is split. */
    static Set<Loop> aroundAny(Set<Loop> loops) {
        Set<Loop> around = new HashSet<>();
        for (Loop loop : loops)
            for (Loop outer = loop.parent(); outer != null; outer = outer.parent()) around.add(outer);
        return around;
    }
}
