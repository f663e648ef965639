package dev.culebra.x86.emit;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.x86.mir.MachineBlock;
import dev.culebra.x86.mir.Node.Form;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Orders the blocks after allocation. Empty ones are skipped, and cold or unlikely ones go last. A loop is turned so that an
 * iteration takes as few jumps as can be. If its paths merge, the last merge goes on top, where a branch that skips the
 * rest of the body is also the jump back. Otherwise it is made to end in its test: a small header is repeated at the
 * latch, or a latch that follows the test moves to the top.
 */
final class BlockLayout {
    private static final int MAX_REPEATED_HEADER = 12;
    private static final int MAX_REPEATED_RETURN = 4;

    final List<MachineBlock> order = new ArrayList<>();

    private final List<MachineBlock> blocks;
    /** This holds where a jump to each block really goes. */
    private final MachineBlock[] destinations;
    /** This holds, for the block at the top of an innermost loop, the one at its bottom. */
    private final @Nullable MachineBlock[] bottoms;
    /** This holds how many edges lead to each block from blocks that are in line. */
    private final int[] hotEdges;

    BlockLayout(List<MachineBlock> blocks) {
        this.blocks = blocks;
        this.destinations = new MachineBlock[blocks.size()];
        this.bottoms = new MachineBlock[blocks.size()];
        this.hotEdges = new int[blocks.size()];
        for (MachineBlock block : blocks.reversed()) destinations[block.index] = skip(block);
        List<MachineBlock> cold = new ArrayList<>();
        int[] places = new int[blocks.size()];
        for (MachineBlock block : blocks) {
            places[block.index] = order.size();
            if (destinations[block.index] == block) (block.isOutOfLine && block.index > 0 ? cold : order).add(block);
        }
        for (MachineBlock block : order) {
            for (int k = 0; k < block.source.successors().length; k++) hotEdges[successor(block, k).index]++;
        }
        for (MachineBlock block : blocks.reversed()) {
            Loop loop = block.source.loop();
            if (loop == null || loop.header != block.source || block.isCold) continue;
            int after = loop.header.id() + loop.blocks().size();
            rotate(loop, order.subList(places[block.index], after < places.length ? places[after] : order.size()));
        }
        order.addAll(cold);
    }

    /** Gives where a jump to a block really goes. A header is never skipped, so a jump back needs no further look. */
    private MachineBlock skip(MachineBlock block) {
        boolean isEmpty = block.instructions.size() == 1 && block.last().form == Form.JUMP;
        if (!isEmpty || block.index == 0 || block.source.isLoopHeader()) return block;
        MachineBlock next = blocks.get(block.source.successors()[0].id());
        return next.index < block.index ? next : destinations[next.index];
    }

    private static boolean hasHotChild(Loop loop) {
        for (Loop child : loop.children()) if (!child.header.isCold()) return true;
        return false;
    }

    private void rotate(Loop loop, List<MachineBlock> body) {
        MachineBlock header = body.getFirst();
        MachineBlock latch = body.getLast();
        int top = 0;
        if (body.size() > 1 && leadsTo(latch, header)) {
            int merge = body.size() - 1;
            while (merge > 0 && body.get(merge).source.loop() == loop && hotEdges[body.get(merge).index] < 2) merge--;
            boolean jumpsBack = latch.last().form == Form.JUMP;
            if (merge > 0 && body.get(merge).source.loop() == loop) Collections.rotate(body, -merge);
            else if (jumpsBack && isRepeated(header)) top = 1;
            else if (jumpsBack
                    && latch.source.loop() == loop
                    && body.get(body.size() - 2).last().form == Form.BRANCH) Collections.rotate(body, 1);
        }
        if (loop.header.role() != Block.Role.BRIEF && !hasHotChild(loop)) bottoms[body.get(top).index] = body.getLast();
    }

    private boolean leadsTo(MachineBlock from, MachineBlock to) {
        for (int k = 0; k < from.source.successors().length; k++) if (successor(from, k) == to) return true;
        return false;
    }

    MachineBlock successor(MachineBlock block, int k) {
        return destinations[block.source.successors()[k].id()];
    }

    /** Tells whether a jump to the block is better replaced by a copy of it. */
    boolean isRepeated(MachineBlock block) {
        Form form = block.last().form;
        if (form == Form.RETURN) return block.instructions.size() <= MAX_REPEATED_RETURN;
        Loop loop = block.source.loop();
        if (form != Form.BRANCH || loop == null || loop.header != block.source) return false;
        for (Block next : block.source.successors()) {
            if (!loop.contains(next) && !next.isCold()) return block.instructions.size() <= MAX_REPEATED_HEADER;
        }
        return false;
    }

    /** Gives a loop's last block, if this block is the top of a loop that is worth aligning. */
    @Nullable
    MachineBlock bottomOf(MachineBlock top) {
        return bottoms[top.index];
    }
}
