package dev.culebra.regalloc;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A basic block. Its last instruction is its terminator. A block with one successor passes that instruction's operands
 * to the successor's parameters; a block with several is the only predecessor of each.
 */
public class CodeBlock {
    /**
     * This is its place in the procedure: after every predecessor but its loop's latches, with each loop's blocks
     * adjacent.
     */
    public final int index;
    /** The block runs about this often for each time that the procedure does. */
    public final float frequency;

    public final boolean isCold;

    public LiveRange[] params = LiveRange.NONE;
    /** The allocator replaces this list with one that also has its {@link Move}s. */
    public List<MachineInstruction> instructions = new ArrayList<>();

    final List<CodeBlock> successors = new ArrayList<>(2);
    final List<CodeBlock> predecessors = new ArrayList<>(2);

    /** This is the header of the innermost loop that it is in, which may be itself. */
    @Nullable
    CodeBlock loop;
    /** In a header, this is the header of the loop around its own. */
    @Nullable
    CodeBlock outerLoop;
    /** In a header, this is the last block of its loop. */
    CodeBlock loopEnd = this;

    int firstPosition;
    int lastPosition;
    /** These variables are live on entry. Neither the block's parameters nor rematerialisable variables are listed. */
    LiveRange[] liveIn = LiveRange.NONE;
    /** This holds the most registers of each bank that it needs at once. */
    int[] pressure = {};

    Snapshot entry = Snapshot.EMPTY;
    Snapshot exit = Snapshot.EMPTY;

    public CodeBlock(int index, float frequency, boolean isCold) {
        this.index = index;
        this.frequency = frequency;
        this.isCold = isCold;
    }

    /** Adds an edge. Edges must be added in the order of the blocks that they leave. */
    public final void addSuccessor(CodeBlock successor) {
        successors.add(successor);
        successor.predecessors.add(this);
    }

    final boolean isLoopHeader() {
        return loop == this;
    }

    final MachineInstruction terminator() {
        return instructions.getLast();
    }

    /** Makes it the header of the loop that ends with {@code last}. */
    public final void heads(CodeBlock last) {
        loopEnd = last;
        loop = this;
    }
}
