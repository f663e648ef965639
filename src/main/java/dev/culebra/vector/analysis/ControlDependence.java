package dev.culebra.vector.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which parts of an iteration each fork governs: those between it and the block where all its ways meet again. */
public final class ControlDependence {
    private final LoopBody body;
    /**
     * This holds, by block index, the index of the block where its ways meet; past the end if they meet only at the
     * header.
     */
    private final int[] meeting;

    public ControlDependence(LoopBody body) {
        this.body = body;
        meeting = new int[body.blocks.size()];
        for (Block block : body.blocks.reversed()) {
            int met = -1;
            for (Block next : waysOn(block)) {
                int other = next == body.header ? meeting.length : body.indexOf(next);
                while (met >= 0 && met != other) {
                    if (met < other) met = meeting[met];
                    else other = meeting[other];
                }
                met = other;
            }
            meeting[body.indexOf(block)] = met < 0 ? meeting.length : met;
        }
    }

    /** Gives the outermost inner loop that a block is in, if any. */
    public @Nullable Loop innerLoopOf(Block block) {
        return LoopBody.outermostLeft(block, body.header);
    }

    /**
     * Gives where an iteration goes from a block. An inner loop counts as its header, which leads to the loop's exits.
     */
    public List<Block> waysOn(Block block) {
        Loop inner = innerLoopOf(block);
        List<Block> ways = new ArrayList<>(2);
        if (inner != null && block != inner.header) return ways;
        for (Block next : inner == null ? List.of(block.successors()) : inner.exits()) {
            if (body.loop.contains(next)) ways.add(next);
        }
        return ways;
    }

    /** Lists the values that depend on the way taken at a fork, or at the inner loop around it. */
    public List<Value> governedBy(Block fork) {
        Block top = nodeOf(fork);
        List<Value> governed = new ArrayList<>();
        for (Block block : between(top)) {
            Collections.addAll(governed, block.params());
            governed.addAll(block.body());
            if (block.terminator().op != Op.JUMP) governed.add(block.terminator());
        }
        Collections.addAll(governed, meetingOf(top).params());
        return governed;
    }

    /** Lists the blocks that lie between a fork and the block where its ways meet. */
    public List<Block> between(Block fork) {
        Block top = nodeOf(fork);
        List<Block> between = new ArrayList<>();
        BitSet reached = new BitSet();
        reached.set(body.indexOf(top));
        for (Block block : body.blocks.subList(body.indexOf(top), meeting[body.indexOf(top)])) {
            if (!reached.get(body.indexOf(nodeOf(block)))) continue;
            for (Block next : waysOn(block)) if (next != body.header) reached.set(body.indexOf(next));
            if (block != top || innerLoopOf(top) != null) between.add(block);
        }
        return between;
    }

    /** Gives the block where a fork's ways meet, which may be the header. */
    public Block meetingOf(Block fork) {
        int end = meeting[body.indexOf(nodeOf(fork))];
        return end < meeting.length ? body.blocks.get(end) : body.header;
    }

    /** Tells whether a value is a parameter of the block where a fork's ways meet. */
    public boolean isMerge(Value value, Block fork) {
        return value.op == Op.PARAM && body.indexOf(value.block) == meeting[body.indexOf(nodeOf(fork))];
    }

    private Block nodeOf(Block block) {
        Loop inner = innerLoopOf(block);
        return inner == null ? block : inner.header;
    }
}
