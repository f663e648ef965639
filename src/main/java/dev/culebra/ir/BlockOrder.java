package dev.culebra.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds a new function's loops and puts its blocks in order. The order is a reverse postorder in which a header
 * visits its loop's exits before its body, which leaves each loop's blocks adjacent.
 */
final class BlockOrder {
    private BlockOrder() {}

    /**
     * Finishes a function. {@code entered} lists every block after its dominator, and ids are below {@code idLimit}.
     */
    static void apply(Function function, List<Block> entered, int idLimit) {
        for (int i = entered.size() - 1; i >= 0; i--) claimBlocks(entered.get(i));
        for (Block block : entered) {
            Loop loop = block.loop;
            if (loop != null && loop.header == block) loop.depth = loop.parent == null ? 1 : loop.parent.depth + 1;
        }
        for (Block block : entered) recordExits(block);
        List<Block> order = Arrays.asList(reversePostorder(entered, idLimit));
        for (int i = 0; i < order.size(); i++) order.get(i).id = i;
        for (Block block : order) if (block.successors.length > 1) balance(block.successors);
        markWaysOut(order);
        List<Loop> loops = new ArrayList<>();
        for (Block block : order) {
            for (Loop loop = block.loop; loop != null; loop = loop.parent) {
                loop.blocks = order.subList(loop.header.id, block.id + 1);
            }
            Loop loop = block.loop;
            if (loop == null || loop.header != block) continue;
            loops.add(loop);
            if (loop.parent != null) loop.parent.children.add(loop);
        }
        function.blocks = order;
        function.loops = loops;
    }

    /**
     * Leaves a fork's ways all measured, with probabilities that add up to 1, or none of them. Those that were not
     * measured share what the others leave, unless they are cold.
     */
    private static void balance(Block[] ways) {
        double total = 0;
        int unknown = 0;
        boolean isMeasured = false;
        for (Block way : ways) {
            isMeasured |= way.isMeasured();
            if (way.isMeasured()) total += way.probability;
            else if (!way.isCold) unknown++;
        }
        if (!isMeasured) return;
        double share = unknown == 0 ? 0 : Math.max(0, 1 - total) / unknown;
        total += share * unknown;
        // A fork that was never reached has the total 0, and so ends up with NaN.
        for (Block way : ways) way.probability = (way.isMeasured() ? way.probability : way.isCold ? 0 : share) / total;
    }

    /** Marks as cold each block from which every path leaves by an exit, since it runs once at most. */
    private static void markWaysOut(List<Block> order) {
        boolean[] leaves = new boolean[order.size()];
        for (int id = order.size() - 1; id > 0; id--) {
            Block block = order.get(id);
            leaves[id] = block.terminator != null && !block.terminator.returns();
            for (Block next : block.successors) leaves[id] &= leaves[next.id];
            block.isCold |= leaves[id];
        }
    }

    /** Walks back from the latches, if there are any. Inner loops have claimed their blocks already. */
    private static void claimBlocks(Block header) {
        int count = header.predecessors.size();
        if (count < 2 || !header.dominates(header.predecessors.get(count - 1))) return;
        Loop loop = new Loop(header);
        header.loop = loop;
        List<Block> work = new ArrayList<>(loop.latches());
        while (!work.isEmpty()) {
            Block block = work.removeLast();
            Loop owner = block.loop;
            if (owner == null) {
                block.loop = loop;
                work.addAll(block.predecessors);
                continue;
            }
            while (owner.parent != null) owner = owner.parent;
            if (owner != loop) {
                owner.parent = loop;
                work.add(owner.preheader());
            }
        }
    }

    private static void recordExits(Block block) {
        if (block.successors.length < 2) return;
        for (Block successor : block.successors) {
            for (Loop loop = block.loop; loop != null && loop != successor.loop; loop = loop.parent) {
                loop.exits.add(successor);
            }
        }
    }

    private static Block[] reversePostorder(List<Block> entered, int idLimit) {
        Block[] order = new Block[entered.size()];
        int free = order.length;
        boolean[] seen = new boolean[idLimit];
        int[] edgesTaken = new int[idLimit];
        List<Block> path = new ArrayList<>(entered.subList(0, 1));
        while (!path.isEmpty()) {
            Block block = path.getLast();
            List<Block> exits = block.loop != null && block.loop.header == block ? block.loop.exits : List.of();
            int left = exits.size() + block.successors.length - ++edgesTaken[block.id];
            if (left < 0) {
                order[--free] = path.removeLast();
                continue;
            }
            Block next =
                    left < block.successors.length ? block.successors[left] : exits.get(left - block.successors.length);
            if (!seen[next.id]) path.add(next);
            seen[next.id] = true;
        }
        return order;
    }
}
