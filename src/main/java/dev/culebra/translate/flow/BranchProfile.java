package dev.culebra.translate.flow;

import dev.culebra.classfile.BranchHistory;
import dev.culebra.classfile.MethodBody;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.InlinedCall;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Says what the {@link BranchHistory}, if there is one, means for the branch that is being walked. */
final class BranchProfile {
    /** Fewer runs of a branch say too little about how often it goes each way. */
    private static final int MIN_RUNS = 32;
    /** An arm of no more instructions, with no call, loop or store, costs less to compile than its exit could. */
    private static final int TRIVIAL_INSTRUCTIONS = 16;

    private final CurrentPoint here;
    private final ExitBuilder exits;
    private final @Nullable BranchHistory history;

    BranchProfile(CurrentPoint here, ExitBuilder exits, @Nullable BranchHistory history) {
        this.here = here;
        this.exits = exits;
        this.history = history;
    }

    private int @Nullable [] counts() {
        return history == null ? null : history.at(here.frame().method, here.frame().index);
    }

    /** Gives the probability of each way, or null if they are not known. */
    double @Nullable [] probabilities() {
        int[] counts = counts();
        if (counts == null) return null;
        long runs = 0;
        for (int count : counts) runs += Integer.toUnsignedLong(count);
        if (runs < MIN_RUNS) return null;
        // A way that has not been seen is unlikely, not impossible.
        double[] probabilities = new double[counts.length];
        for (int k = 0; k < counts.length; k++) {
            probabilities[k] = (Integer.toUnsignedLong(counts[k]) + 0.5) / (runs + 0.5 * counts.length);
        }
        return probabilities;
    }

    /** Puts an exit in place of a way that has never been taken, unless a condition holds. Gives whether it did. */
    boolean prunes(Value goesElsewhere, int way, int place) {
        int[] counts = counts();
        InlinedCall frame = here.frame();
        if (history == null || counts == null || counts[way] != 0) return false;
        if (leavesLoop(frame.method, frame.place, place) || isTrivial(frame.method, place)) return false;
        return exits.leavesForUnexplored(goesElsewhere, place, history.wayOf(frame.method, frame.index, way));
    }

    /** A history may be cut short before a loop has ended, and most loops do end. */
    private static boolean leavesLoop(MethodBody method, int from, int to) {
        for (int header = 0; header <= from; header++) {
            int end = method.flow.loopEnds[header];
            if (end >= from && (to > end || to <= header)) return true;
        }
        return false;
    }

    /** Looks at the blocks that only this way leads to. */
    private static boolean isTrivial(MethodBody method, int first) {
        int[] arrivals = new int[method.nodes.length];
        arrivals[first] = 1;
        int size = 0;
        for (int place = first; place < arrivals.length; place++) {
            MethodBody.BasicBlock node = method.nodes[place];
            if (arrivals[place] == 0) continue;
            if (place > first && method.flow.loopEnds[place] >= 0 && arrivals[place] == node.predecessors - 1)
                return false;
            if (arrivals[place] < node.predecessors || node.isDoomed) continue;
            for (int i = node.start; i < node.end; i++) {
                int opcode = method.code[i].opcode;
                boolean stores = opcode >= Opcodes.IASTORE && opcode <= Opcodes.SASTORE;
                if (method.code[i].isCall() || stores || ++size > TRIVIAL_INSTRUCTIONS) return false;
            }
            for (int next : node.successors) arrivals[next]++;
        }
        return true;
    }
}
