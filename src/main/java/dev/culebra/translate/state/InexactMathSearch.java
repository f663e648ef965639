package dev.culebra.translate.state;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassFile.Member;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** Searches code for calls of {@code Math.exp} and its kin, whose last place may differ between native code and the JVM. */
final class InexactMathSearch {
    private static final int MAX_METHODS_SEARCHED = 100;

    private InexactMathSearch() {}

    /** Whether these methods, or those that they name, may call one. It is true where code cannot be followed. */
    static boolean mayBeReachedFrom(List<MethodBody> roots, Library library) {
        List<MethodBody> methods = new ArrayList<>(roots);
        try {
            for (int next = 0; next < methods.size(); next++) {
                if (next == MAX_METHODS_SEARCHED || mayCall(methods.get(next), methods, library)) return true;
            }
            return false;
        } catch (Refusal unreadable) {
            return true;
        }
    }

    /** Whether this one method may call one. Its callees are added to {@code methods}, to be searched in turn. */
    private static boolean mayCall(MethodBody method, List<MethodBody> methods, Library library) {
        for (MethodBody.Node node : method.nodes) {
            for (int i = node.start; i < node.end && !node.isDoomed; i++) {
                Bytecode call = method.code[i];
                if (call.makesLambda()) call = Lambdas.shapeOf(call, method.owner).call();
                if (!call.isCall()) continue;
                if (library.isInexact(call)) return true;
                if (call.owner.startsWith("java/") || call.owner.startsWith("[")) {
                    // A function object may be the user's, but the library's own loops have been entered already.
                    boolean isOpen = call.opcode == Opcodes.INVOKEINTERFACE && call.owner.contains("/function/");
                    if (isOpen && !method.isHidden()) return true;
                    continue;
                }
                if (method.isHidden() && call.opcode == Opcodes.INVOKEINTERFACE) continue;
                Member callee = MethodResolver.resolve(call, method.owner);
                if (!Classes.isJdk(callee.owner()) && !methods.contains(callee.body())) methods.add(callee.body());
            }
        }
        return false;
    }
}
