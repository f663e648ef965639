package dev.culebra.ir;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A natural loop. Its blocks are adjacent in their function, with the header first. */
public final class Loop {
    public final Block header;

    @Nullable
    Loop parent;

    int depth;
    List<Block> blocks = List.of();
    final List<Loop> children = new ArrayList<>();
    final List<Block> exits = new ArrayList<>();

    Loop(Block header) {
        this.header = header;
    }

    public @Nullable Loop parent() {
        return parent;
    }

    /** Gives how deeply the loop is nested; an outermost loop has depth 1. */
    public int depth() {
        return depth;
    }

    /** Lists the loop's blocks, with those of its inner loops. */
    public List<Block> blocks() {
        return blocks;
    }

    /** Gives how many instructions it has. */
    public int size() {
        return Block.size(blocks);
    }

    public List<Loop> children() {
        return children;
    }

    /** Gives the blocks outside that a block inside branches to. Each has that one predecessor. */
    public List<Block> exits() {
        return exits;
    }

    /** Gives the one block outside that jumps to the header. */
    public Block preheader() {
        return header.dominator();
    }

    /** Gives the blocks that jump back to the header. */
    public List<Block> latches() {
        return header.predecessors.subList(1, header.predecessors.size());
    }

    public boolean contains(Block block) {
        return block.id >= header.id && block.id < header.id + blocks.size();
    }

    /** Tells whether every iteration that goes round runs a block. */
    public boolean alwaysRuns(Block block) {
        for (Block latch : latches()) if (!block.dominates(latch)) return false;
        return true;
    }

    public boolean defines(Value value) {
        return contains(value.block);
    }
}
