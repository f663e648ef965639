package dev.culebra.vector.rare;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.vector.fission.Fission;
import dev.culebra.vector.plan.LoopChooser;
import dev.culebra.vector.plan.VectorPlan;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A function in which the loops that only their {@link RareArms} keep scalar have a tentative copy without them.
 *
 * @param choices for the new function, in which loops may also have been split
 * @param mostly for each loop of the old function that was pruned, the lanes of its copy
 * @param partly for each loop of the old function that was split, the lanes of its vector part
 */
public record Pruning(LoopChooser choices, Map<Loop, Integer> mostly, Map<Loop, Integer> partly) {
    /** Each try plans the whole function again. After this many, only the loops that have gained are kept. */
    private static final int MAX_TRIES = 3;

    private static final int MAX_PRUNED_SIZE = 20_000;

    /** A split loop starts over at a higher price than a vector loop, so its arms must be rarer than this. */
    private static final double MAX_FREQUENCY_IF_SPLIT = 1.0 / 128;

    /** Prunes and splits the loops that gain. Of a nest, the innermost loop that gains is pruned. */
    public static Pruning of(LoopChooser whole) {
        Map<Loop, Map<Block, Double>> candidates = candidates(whole);
        for (int tries = 1; !candidates.isEmpty(); tries++) {
            Map<Loop, Map<Block, Double>> tried = new HashMap<>(candidates);
            tried.keySet().removeAll(Fission.aroundAny(candidates.keySet()));
            Pruning pruning = attempt(whole, tried);
            if (pruning.mostly.size() == tried.size()) return pruning;
            for (Loop loop : tried.keySet()) if (!pruning.mostly.containsKey(loop)) candidates.remove(loop);
            if (tries >= MAX_TRIES) candidates.keySet().retainAll(pruning.mostly.keySet());
        }
        Fission fission = Fission.of(whole, true);
        return new Pruning(fission.choices(), Map.of(), fission.partly());
    }

    private static Map<Loop, Map<Block, Double>> candidates(LoopChooser whole) {
        Map<Loop, Map<Block, Double>> candidates = new HashMap<>();
        Loop settled = null;
        int size = 0;
        for (Loop loop : whole.function.loops()) {
            if (settled != null && settled.contains(loop.header)) continue;
            Block.Role role = loop.header.role();
            VectorPlan plan = whole.planFor(loop);
            // A scan for a variable that seldom changes is slower than stopping where it does.
            if ((plan != null && !plan.looksAhead())
                    || loop.header.isCold()
                    || (role != Block.Role.PLAIN && role != Block.Role.RANGE)) {
                settled = loop;
            } else if (size + loop.size() <= MAX_PRUNED_SIZE) {
                if (plan != null) settled = loop;
                Map<Block, Double> arms = RareArms.of(loop, whole);
                if (arms.isEmpty() || hasUsualVectorLoop(loop, arms.keySet(), whole)) continue;
                candidates.put(loop, arms);
                size += loop.size();
            }
        }
        return candidates;
    }

    /** Tells whether most of a loop's work runs in lanes already, in a loop inside it that no rare arm leads to. */
    private static boolean hasUsualVectorLoop(Loop loop, Set<Block> arms, LoopChooser whole) {
        for (Loop inner : loop.children()) {
            boolean isRare = false;
            for (Block arm : arms) isRare |= arm.dominates(inner.header);
            if (inner.header.role() == Block.Role.VECTOR) return true;
            if (!isRare && (whole.planFor(inner) != null || hasUsualVectorLoop(inner, arms, whole))) return true;
        }
        return false;
    }

    /** The result lists the loops that gained, and must not be used unless all did. */
    private static Pruning attempt(LoopChooser whole, Map<Loop, Map<Block, Double>> tried) {
        PruningCopier copier = new PruningCopier(whole.function, tried);
        LoopChooser pruned = whole.of(copier.run());
        Fission fission = Fission.of(pruned, true);
        Map<Loop, Integer> mostly = new HashMap<>();
        int unsplit = 0;
        for (Map.Entry<Loop, Block> each : copier.tentative.entrySet()) {
            if (!each.getValue().isLoopHeader()) continue;
            Loop copy = Objects.requireNonNull(each.getValue().loop());
            VectorPlan plan = pruned.planFor(copy);
            Integer lanes = fission.partly().get(copy);
            if (lanes == null) unsplit++;
            // What the rare arms hold is no obstacle, so the report gives that of the copy.
            String obstacle = pruned.missed.get(copy);
            if (obstacle != null) whole.missed.replace(each.getKey(), obstacle);
            if (plan != null) mostly.put(each.getKey(), plan.lanes);
            else if (lanes != null && areRareEnoughToSplit(Objects.requireNonNull(tried.get(each.getKey())))) {
                mostly.put(each.getKey(), lanes);
            }
        }
        // A copy that later folding has left with no way round would run as ordinary code, and store what it must not.
        for (Loop loop : fission.choices().function.loops()) if (loop.header.role() == Block.Role.TENTATIVE) unsplit--;
        Map<Loop, Integer> partly = new HashMap<>();
        for (Map.Entry<Loop, Integer> each : fission.partly().entrySet()) {
            Loop original = copier.originals.get(each.getKey().header);
            if (original != null) partly.put(original, each.getValue());
        }
        return new Pruning(fission.choices(), unsplit == 0 ? mostly : Map.of(), partly);
    }

    private static boolean areRareEnoughToSplit(Map<Block, Double> arms) {
        double total = 0;
        for (double frequency : arms.values()) total += frequency;
        return total < MAX_FREQUENCY_IF_SPLIT;
    }
}
