package dev.culebra.x86.mir;

import dev.culebra.ir.Block;
import dev.culebra.regalloc.CodeBlock;
import dev.culebra.x86.asm.Label;

/** The machine code of one block of the IR. */
public final class MachineBlock extends CodeBlock {
    public final Block source;
    public final Label label = new Label();
    /** This is true if the block goes after those of the usual path. */
    public final boolean isOutOfLine;

    public MachineBlock(Block source, float frequency, boolean isRare, boolean isUnlikely) {
        super(source.id(), frequency, isRare || source.isCold());
        this.source = source;
        isOutOfLine = isCold || isUnlikely;
    }

    public Node last() {
        return (Node) instructions.getLast();
    }
}
