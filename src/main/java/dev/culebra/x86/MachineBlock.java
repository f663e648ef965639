package dev.culebra.x86;

import dev.culebra.ir.Block;
import dev.culebra.regalloc.CodeBlock;
import dev.culebra.x86.asm.Label;

/** The machine code of one block of the IR. */
final class MachineBlock extends CodeBlock {
    final Block source;
    final Label label = new Label();

    MachineBlock(Block source, float frequency) {
        super(source.id(), frequency, source.isCold());
        this.source = source;
    }

    Node last() {
        return (Node) instructions.getLast();
    }
}
