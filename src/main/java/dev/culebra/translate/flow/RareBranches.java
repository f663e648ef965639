package dev.culebra.translate.flow;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodBody.BasicBlock;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.translate.state.Library;
import java.util.BitSet;

/** Knows the branches of the library and of the JDK that are seldom taken. No history counts those. */
final class RareBranches {
    private RareBranches() {}

    /** Tells whether a branch to the block at this place is one. */
    static boolean leadTo(MethodBody method, int place, Library library) {
        if (library.seldomDrawsAgain(method)) return mustDraw(method, place, new BitSet());
        boolean isStream = Classes.isStreamStandIn(method.owner);
        if (!isStream && !Classes.isMath(method.owner)) return false;
        for (int i = method.nodes[place].start; i < method.nodes[place].end; i++) {
            Bytecode instruction = method.code[i];
            if (isStream && instruction.name.equals("grow")) return true;
            boolean staysInMath = instruction.isCall() && instruction.owner.startsWith("dev/culebra/math/");
            if (staysInMath && MethodResolver.resolve(instruction, method.owner).isUnusual) return true;
        }
        return false;
    }

    /** Tells whether no way from a block returns without drawing a random number. */
    private static boolean mustDraw(MethodBody method, int place, BitSet seen) {
        if (seen.get(place)) return true;
        seen.set(place);
        BasicBlock node = method.nodes[place];
        for (int i = node.start; i < node.end; i++) {
            if (method.code[i].isCall() && method.code[i].name.startsWith("next")) return true;
        }
        for (int next : node.successors) if (!mustDraw(method, next, seen)) return false;
        return node.successors.length > 0;
    }
}
