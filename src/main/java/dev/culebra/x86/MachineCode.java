package dev.culebra.x86;

import dev.culebra.ir.Position;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.ir.Target;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.ListedLine;
import java.util.ArrayList;
import java.util.List;

/** A compiled program, with its constants. It runs at any address that is a multiple of 64. */
public final class MachineCode {
    private final Program program;
    private final Target target;
    private final long registers;
    private final byte[] bytes;
    private final int resume;
    private final int bytesPerRecursion;

    MachineCode(Program program, Target target, long registers, byte[] bytes, int resume, int bytesPerRecursion) {
        this.bytesPerRecursion = bytesPerRecursion;
        this.program = program;
        this.target = target;
        this.registers = registers;
        this.bytes = bytes;
        this.resume = resume;
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    /** The offset at which to call it. */
    public int start() {
        return 0;
    }

    /** The offset at which to resume it, if it can poll or fetch. */
    public int resume() {
        return resume;
    }

    /** Gives the most stack that one level of recursion takes, with its return address; 0 if there is no recursion. */
    public int bytesPerRecursion() {
        return bytesPerRecursion;
    }

    /**
     * Addresses, bytes and Intel syntax, for code that is loaded at {@code address}. Few listings are ever asked for,
     * so it is made by compiling the program again.
     */
    public List<Span> lines(long address) {
        Assembler asm = new Assembler(target.hasMaskRegisters(), true);
        Backend.assemble(program, new Linker(program, target), target, registers, asm);
        List<Span> lines = new ArrayList<>();
        for (ListedLine line : asm.listing(asm.finish(), address)) {
            lines.add(new Span(line.text() + "\n", line.note() instanceof Position origin ? origin : Position.NONE));
        }
        return lines;
    }
}
