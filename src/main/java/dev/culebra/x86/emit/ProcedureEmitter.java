package dev.culebra.x86.emit;

import static dev.culebra.x86.asm.Mnemonic.*;
import static dev.culebra.x86.asm.Register.RSP;

import dev.culebra.ir.Frame;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.regalloc.Move;
import dev.culebra.x86.asm.Assembler;
import dev.culebra.x86.asm.Condition;
import dev.culebra.x86.asm.Immediate;
import dev.culebra.x86.asm.Label;
import dev.culebra.x86.asm.Memory;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.mir.CompilationUnit;
import dev.culebra.x86.mir.FlagReading;
import dev.culebra.x86.mir.JumpTable;
import dev.culebra.x86.mir.MachineBlock;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.Procedure.Linkage;
import dev.culebra.x86.mir.RegisterRoles;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Assembles an allocated procedure: its prologue, its blocks in their layout, and the jumps between them. */
public final class ProcedureEmitter {
    private static final int CACHE_LINE = 64;
    /** A frame this small fits the room that the stack has to spare. */
    private static final int MAX_UNCHECKED_FRAME = 4096;
    /** This is how many cases are tested one after another, rather than by halves. */
    private static final int MAX_LINEAR_CASES = 3;

    private final Assembler asm;
    private final Procedure procedure;
    private final CompilationUnit unit;
    private final Stubs stubs;
    private final BlockLayout layout;
    private final Locations places;
    private final NodeEmitter nodes;
    private final SavedRegisters saved;

    /** This is the block that the one being emitted falls into. */
    private @Nullable MachineBlock next;

    public ProcedureEmitter(Assembler asm, Procedure procedure, CompilationUnit unit, Stubs stubs) {
        this.asm = asm;
        this.procedure = procedure;
        this.unit = unit;
        this.stubs = stubs;
        this.layout = new BlockLayout(procedure.blocks);
        this.places = new Locations(asm, procedure, unit.pool, unit.hasEvex);
        this.nodes = new NodeEmitter(asm, places, stubs);
        this.saved = new SavedRegisters(procedure.saved);
    }

    public void emit() {
        asm.bind(procedure.label);
        prologue();
        List<MachineBlock> order = layout.order;
        Label loopEnd = new Label();
        MachineBlock bottom = null;
        for (int k = 0; k < order.size(); k++) {
            MachineBlock block = order.get(k);
            next = k + 1 < order.size() ? order.get(k + 1) : null;
            if (layout.bottomOf(block) != null) {
                bottom = layout.bottomOf(block);
                loopEnd = new Label();
                asm.alignSpan(CACHE_LINE, loopEnd);
            }
            asm.bind(block.label);
            emit(block, true);
            if (block == bottom) asm.bind(loopEnd);
        }
        nodes.emitDetours();
        asm.annotate(null);
    }

    private void prologue() {
        saved.push(asm);
        int bytes = procedure.frameBytes();
        if (procedure.linkage == Linkage.OUTERMOST) asm.emit(LEA, 8, RSP, Memory.at(RegisterRoles.FRAME, -bytes));
        else if (bytes > 0) asm.emit(SUB, 8, RSP, new Immediate(bytes));
        if (procedure.linkage == Linkage.INTERNAL || (unit.isFramed && bytes > MAX_UNCHECKED_FRAME)) {
            asm.emit(CMP, 8, RSP, Stubs.frameWord(Frame.STACK_LIMIT));
            asm.jump(Condition.B, stubs.overflow());
        }
    }

    private void epilogue() {
        if (procedure.frameBytes() > 0) asm.emit(ADD, 8, RSP, new Immediate(procedure.frameBytes()));
        saved.pop(asm);
        if (procedure == unit.procedures.getFirst()) stubs.clearUpperHalves();
        asm.emit(RET, 0);
    }

    private void emit(MachineBlock block, boolean mayRepeat) {
        List<MachineInstruction> code = block.instructions;
        int upcoming = 0;
        for (int k = 0; k < code.size() - 1; k++) {
            while (upcoming < k || code.get(upcoming) instanceof Move) upcoming++;
            Node node = (Node) code.get(upcoming);
            asm.annotate(node.position);
            if (code.get(k) instanceof Move move) places.move(move, node.test != null);
            else if (k == 0 || !NodeEmitter.isNeedlessTest(code.get(k - 1), node, code.get(k + 1))) nodes.emit(node);
        }
        Node end = block.last();
        asm.annotate(end.position);
        switch (end.form) {
            case JUMP -> {
                MachineBlock target = layout.successor(block, 0);
                if (target != next && mayRepeat && !block.isCold && layout.isRepeated(target)) emit(target, false);
                else jump(target);
            }
            case BRANCH -> branch(end.test(), layout.successor(block, 0), layout.successor(block, 1));
            case SEARCH -> search(block, Register.numbered(end.place(0)), 0, ((int[]) end.detail()).length);
            case JUMP_TABLE -> jumpThroughTable(block, (JumpTable) end.detail());
            case RETURN -> epilogue();
            default -> stubs.exit(end.number);
        }
    }

    private void jump(MachineBlock target) {
        if (target != next) asm.jump(null, target.label);
    }

    private void branch(FlagReading test, MachineBlock then, MachineBlock otherwise) {
        boolean swaps = then == next || (otherwise != next && otherwise.frequency > then.frequency);
        if (then != otherwise) nodes.jumpIf(swaps ? test.negated() : test, (swaps ? otherwise : then).label);
        jump(swaps ? then : otherwise);
    }

    /** Finds a value among the keys from {@code low} up to {@code high}. */
    private void search(MachineBlock block, Register value, int low, int high) {
        int[] keys = (int[]) block.last().detail();
        if (high - low <= MAX_LINEAR_CASES) {
            for (int k = low; k < high; k++) testCase(block, value, k, keys[k]);
            asm.jump(null, layout.successor(block, keys.length).label);
            return;
        }
        int middle = (low + high) >>> 1;
        Label above = new Label();
        testCase(block, value, middle, keys[middle]);
        asm.jump(Condition.G, above);
        search(block, value, low, middle);
        asm.bind(above);
        search(block, value, middle + 1, high);
    }

    private void testCase(MachineBlock block, Register value, int k, int key) {
        asm.emit(CMP, 4, value, new Immediate(key));
        asm.jump(Condition.E, layout.successor(block, k).label);
    }

    private void jumpThroughTable(MachineBlock block, JumpTable table) {
        Register index = Register.numbered(block.last().place(0));
        Register start = Register.numbered(block.last().place(1));
        Label[] targets = new Label[table.successors().length];
        for (int k = 0; k < targets.length; k++) targets[k] = layout.successor(block, table.successors()[k]).label;
        unit.pool.add(table.label(), targets);
        asm.emit(CMP, 4, index, new Immediate(targets.length));
        asm.jump(Condition.AE, layout.successor(block, block.source.successors().length - 1).label);
        asm.emit(MOVSXD, 8, index, Memory.at(start, index, Integer.BYTES, 0));
        asm.emit(ADD, 8, index, start);
        asm.emit(JMP, 8, index);
    }
}
