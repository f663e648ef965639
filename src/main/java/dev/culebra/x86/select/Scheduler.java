package dev.culebra.x86.select;

import dev.culebra.regalloc.LiveRange;
import dev.culebra.regalloc.MachineInstruction;
import dev.culebra.x86.asm.Register.Bank;
import dev.culebra.x86.mir.Address;
import dev.culebra.x86.mir.MachineBlock;
import dev.culebra.x86.mir.Node;
import dev.culebra.x86.mir.Node.Form;
import dev.culebra.x86.mir.NodeInput;
import dev.culebra.x86.mir.Procedure;
import dev.culebra.x86.mir.VirtualRegister;
import java.util.ArrayList;
import java.util.List;

/**
 * Delays two kinds of vector instruction within their block, to save the allocator work; the processor reorders the
 * rest well enough. A mask waits for its first user, as there are only seven mask registers. And the next value of a
 * loop's variable waits for the last use of the current one, so that it can take the same register.
 */
public final class Scheduler {
    /** This bounds the time spent, and how far operands are kept alive. */
    private static final int MAX_WAITING = 32;

    private final List<Node> waiting = new ArrayList<>();
    private List<MachineInstruction> out = new ArrayList<>();

    private Scheduler() {}

    public static void schedule(Procedure procedure) {
        if (procedure.vectorBytes <= 16) return;
        for (MachineBlock block : procedure.blocks) {
            if (block.last().form != Form.JUMP || block.source.successors()[0].id() > block.index) continue;
            LiveRange[] params = procedure.blocks.get(block.source.successors()[0].id()).params;
            for (int k = 0; k < params.length; k++)
                ((VirtualRegister) block.last().uses[k]).replaces = (VirtualRegister) params[k];
        }
        Scheduler scheduler = new Scheduler();
        for (MachineBlock block : procedure.blocks) scheduler.schedule(block);
    }

    private void schedule(MachineBlock block) {
        List<MachineInstruction> code = block.instructions;
        for (MachineInstruction node : code) for (LiveRange use : node.uses) ((VirtualRegister) use).usesAhead++;
        out = new ArrayList<>(code.size());
        // A branch stays next to its comparison.
        int end = code.size() - (block.last().form == Form.BRANCH ? 2 : 1);
        for (int k = 0; k < code.size(); k++) {
            Node node = (Node) code.get(k);
            while (!waiting.isEmpty() && (k >= end || node.clobbers != 0 || waiting.size() == MAX_WAITING)) {
                emit(waiting.removeFirst());
            }
            if (k < end && shouldWait(node)) waiting.add(node);
            else emit(node);
            for (int w = 0; w < waiting.size(); w++) if (!shouldWait(waiting.get(w))) emit(waiting.remove(w--));
        }
        block.instructions = out;
    }

    /** Tells whether to delay a node. Only one that touches no memory, flags or general register can move. */
    private static boolean shouldWait(Node node) {
        if (node.result == null || node.form != Form.PLAIN || node.value().registerBank == Bank.GENERAL) return false;
        VirtualRegister replaced = node.value().replaces;
        int ownUses = 0;
        boolean prolongsMask = false;
        for (LiveRange use : node.uses) {
            if (((VirtualRegister) use).registerBank == Bank.GENERAL) return false;
            prolongsMask |= ((VirtualRegister) use).registerBank == Bank.MASK && ((VirtualRegister) use).usesAhead == 1;
            if (use == replaced) ownUses++;
        }
        for (NodeInput operand : node.operands) if (operand instanceof Address) return false;
        if (node.value().registerBank == Bank.MASK) return !prolongsMask && node.value().usesAhead > 0;
        return replaced != null && !prolongsMask && replaced.usesAhead > ownUses;
    }

    private void emit(Node node) {
        for (LiveRange use : node.uses) {
            for (int w = 0; w < waiting.size(); w++) if (waiting.get(w).result == use) emit(waiting.remove(w));
        }
        for (LiveRange use : node.uses) ((VirtualRegister) use).usesAhead--;
        out.add(node);
    }
}
