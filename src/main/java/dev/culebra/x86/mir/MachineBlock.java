package dev.culebra.x86.mir;

import dev.culebra.ir.Block;
import dev.culebra.regalloc.CodeBlock;
import dev.culebra.x86.asm.Label;

/** The machine code of one block of the IR. */
public final class MachineBlock extends CodeBlock {
    public final Block source;
    public final Label label = new Label();

    public MachineBlock(Block source, float frequency) {
        super(source.id(), frequency, source.isCold());
        this.source = source;
    }

    public Node last() {
        return (Node) instructions.getLast();
    }
}
