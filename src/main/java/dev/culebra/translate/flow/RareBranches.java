package dev.culebra.translate.flow;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodBody.BasicBlock;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.translate.state.Library;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** Knows some branches that are seldom taken, where there is no history yet or never will be. */
final class RareBranches {
    /** A search looks at no more blocks than this. */
    private static final int MAX_BLOCKS = 16;

    private RareBranches() {}

    /** What every way from a block may be bound to do. */
    private enum Deed {
        DRAW,
        REPLACE_ARRAY;

        boolean isDoneBy(Bytecode instruction) {
            if (this == DRAW) return instruction.isCall() && instruction.name.startsWith("next");
            boolean storesArray = instruction.opcode == Opcodes.PUTFIELD && instruction.descriptor.startsWith("[");
            return storesArray || (instruction.isCall() && instruction.name.equals("copyOf"));
        }
    }

    /** Tells whether the branch that ends one block seldom leads to another. */
    static boolean isRare(MethodBody method, int from, int place, Library library) {
        if (library.chanceOfRetry(method) == 0) return must(Deed.DRAW, method, place);
        if (testsCapacity(method, from)) return must(Deed.REPLACE_ARRAY, method, place) && !bothGrow(method, from);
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

    /** Gives the probabilities of a branch that often decides whether a generator draws again, and null for any other. */
    static double @Nullable [] probabilities(MethodBody method, int whenTrue, int whenFalse, Library library) {
        double chance = library.chanceOfRetry(method);
        if (!(chance > 0)) return null;
        boolean retriesIfTrue = must(Deed.DRAW, method, whenTrue);
        if (retriesIfTrue == must(Deed.DRAW, method, whenFalse)) return null;
        return retriesIfTrue ? new double[] {chance, 1 - chance} : new double[] {1 - chance, chance};
    }

    private static boolean testsCapacity(MethodBody method, int place) {
        BasicBlock node = method.nodes[place];
        boolean comparesLength = node.end - node.start > 1 && method.code[node.end - 2].opcode == Opcodes.ARRAYLENGTH;
        return comparesLength && method.flow.loopEnds[place] < 0;
    }

    private static boolean bothGrow(MethodBody method, int from) {
        for (int way : method.nodes[from].successors) if (!must(Deed.REPLACE_ARRAY, method, way)) return false;
        return true;
    }

    /** Tells whether no way from a block returns before it has done something. */
    private static boolean must(Deed deed, MethodBody method, int place) {
        BitSet seen = new BitSet();
        Deque<Integer> open = new ArrayDeque<>(List.of(place));
        while (!open.isEmpty()) {
            int next = open.pop();
            if (seen.get(next) || does(deed, method, method.nodes[next])) continue;
            seen.set(next);
            if (method.nodes[next].successors.length == 0 || seen.cardinality() > MAX_BLOCKS) return false;
            for (int way : method.nodes[next].successors) open.push(way);
        }
        return true;
    }

    private static boolean does(Deed deed, MethodBody method, BasicBlock node) {
        for (int i = node.start; i < node.end; i++) if (deed.isDoneBy(method.code[i])) return true;
        return false;
    }
}
