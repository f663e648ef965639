package dev.culebra.regalloc;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A basic block. Its last instruction is its terminator. A block with one successor passes that instruction's operands
 * to the successor's parameters; a block with several is the only predecessor of each.
 */
public class CodeBlock {
    /** Its place in the procedure: after every predecessor but its loop's latches, with each loop's blocks adjacent. */
    public final int index;
    /** About how often it runs, for each time that the procedure does. */
    public final float frequency;

    public final boolean isCold;

    public LiveRange[] params = LiveRange.NONE;
    /** The allocator replaces this list with one that also has its {@link Move}s. */
    public List<MachineInstruction> instructions = new ArrayList<>();

    final List<CodeBlock> successors = new ArrayList<>(2);
    final List<CodeBlock> predecessors = new ArrayList<>(2);

    /** The header of the innermost loop that it is in, which may be itself. */
    @Nullable
    CodeBlock loop;
    /** For a header, the header of the loop around its own. */
    @Nullable
    CodeBlock outerLoop;
    /** For a header, the last block of its loop. */
    CodeBlock loopEnd = this;

    int firstPosition;
    int lastPosition;
    /** Neither its parameters nor rematerialisable variables are listed. */
    LiveRange[] liveIn = LiveRange.NONE;
    /** The most registers of each bank that it needs at once. */
    int[] pressure = {};

    Snapshot entry = Snapshot.EMPTY;
    Snapshot exit = Snapshot.EMPTY;

    public CodeBlock(int index, float frequency, boolean isCold) {
        this.index = index;
        this.frequency = frequency;
        this.isCold = isCold;
    }

    /** Edges are added in the order of the blocks that they leave. */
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
