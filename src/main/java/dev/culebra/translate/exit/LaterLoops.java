package dev.culebra.translate.exit;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.CallTree;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Library;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.Opcodes;

/**
 * Guesses whether Java, once it has taken over, will come to a loop that native code can take back. No values are known
 * past an exit, so this goes by the bytecode alone. It only decides whether a kernel is worth its exit.
 */
final class LaterLoops {
    private final Library library;
    private final MemberAccess access;
    private final Map<MethodBody, Boolean> methods = new HashMap<>();

    LaterLoops(Library library, MemberAccess access) {
        this.library = library;
        this.access = access;
    }

    /** Looks past the current block of each inlined call. The loops around those blocks are not counted. */
    boolean follow(InlinedCall innermost) {
        for (InlinedCall call = innermost; call != null; call = call.caller) {
            if (call.isPlumbing || call.outermostOpaque != null) continue;
            MethodBody method = call.method;
            BitSet rest = method.reachableFrom(method.placeOf(call.index));
            for (int i = rest.nextSetBit(call == innermost ? call.index : call.index + 1);
                    i >= 0;
                    i = rest.nextSetBit(i + 1)) {
                if (method.code[i].isCall() && leadsToLoop(method.code[i], method.owner)) return true;
            }
            for (int header : method.resumableHeaders()) {
                if (rest.get(header) && !method.loopContains(header, call.index) && isPromising(method, header))
                    return true;
            }
        }
        return false;
    }

    private boolean leadsToLoop(Bytecode call, Class<?> from) {
        MethodBody callee = CallTree.calleeOf(call, from);
        if (callee == null) return false;
        Boolean known = methods.get(callee);
        if (known == null) {
            known = access.canCopy(callee) && callee.callTree().mayLoop() && hasPromisingLoop(callee.callTree());
            methods.put(callee, known);
        }
        return known;
    }

    private boolean hasPromisingLoop(CallTree tree) {
        for (MethodBody method : tree.methods()) {
            for (int header : method.resumableHeaders()) if (isPromising(method, header)) return true;
        }
        return false;
    }

    /** Tells whether some way round a loop has no call that plainly needs Java. */
    private boolean isPromising(MethodBody method, int header) {
        int first = method.placeOf(header);
        BitSet reached = new BitSet();
        reached.set(first);
        for (int place = first;
                place >= 0 && place <= method.flow.loopEnds[first];
                place = reached.nextSetBit(place + 1)) {
            if (needsJava(method, method.nodes[place])) continue;
            for (int next : method.nodes[place].successors) {
                if (next == first) return true;
                reached.set(next);
            }
        }
        return false;
    }

    private boolean needsJava(MethodBody method, MethodBody.BasicBlock node) {
        for (int i = node.start; i < node.end; i++) {
            Bytecode instruction = method.code[i];
            if (instruction.opcode == Opcodes.MONITORENTER) return true;
            if (instruction.isCall() && !library.mayBeNative(instruction)) return true;
            if (instruction.name.equals("add") && instruction.owner.startsWith("java/") && isOnResult(method, node, i))
                return true;
        }
        return false;
    }

    /** Tells whether a call with one argument is made on what another call gives, as in {@code lists.get(k).add(x)}. */
    private static boolean isOnResult(MethodBody method, MethodBody.BasicBlock node, int call) {
        int depth = method.frames().depthAt(call) - 1;
        int start = call;
        while (start > node.start && method.frames().depthAt(start) > depth) start--;
        return start > node.start
                && (method.code[start - 1].isCall() || method.code[start - 1].opcode == Opcodes.CHECKCAST);
    }
}
