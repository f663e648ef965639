package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;

/** {@code Math.exp} and its kin, whose last place may differ between native code and the JVM. */
final class InexactMath {
    private static final int MAX_METHODS_SEARCHED = 100;

    private InexactMath() {}

    static boolean isCalledBy(Instruction call) {
        if (!call.owner.equals("java/lang/Math")) return false;
        return switch (call.name) {
            case "exp", "expm1", "log", "log10", "log1p", "pow", "cbrt", "hypot" -> true;
            case "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh" -> true;
            default -> false;
        };
    }

    /** A square is one multiplication on both sides, so it is exact. */
    static boolean isCalledBy(Instruction call, Object[] arguments) {
        return isCalledBy(call)
                && !(call.name.equals("pow") && ((Value) arguments[1]).isConstant(Double.doubleToRawLongBits(2)));
    }

    /** Whether these methods, or those that they name, may call one. It is true where code cannot be followed. */
    static boolean mayBeReachedFrom(List<MethodBody> roots) {
        List<MethodBody> methods = new ArrayList<>(roots);
        try {
            for (int next = 0; next < methods.size(); next++) {
                if (next == MAX_METHODS_SEARCHED || mayCall(methods.get(next), methods)) return true;
            }
            return false;
        } catch (Refusal unreadable) {
            return true;
        }
    }

    /** Whether this one method may call one. Its callees are added to {@code methods}, to be searched in turn. */
    private static boolean mayCall(MethodBody method, List<MethodBody> methods) {
        for (MethodBody.Node node : method.nodes) {
            for (int i = node.start; i < node.end && !node.isDoomed; i++) {
                Instruction call = method.code[i];
                if (Bootstraps.makesLambda(call)) call = Lambdas.shapeOf(call, method.owner).call();
                if (!call.isCall()) continue;
                if (isCalledBy(call)) return true;
                if (call.owner.startsWith("java/") || call.owner.startsWith("[")) {
                    // A function object may be the user's, but the library's own loops have been entered already.
                    boolean isOpen = call.opcode == Opcodes.INVOKEINTERFACE && call.owner.contains("/function/");
                    if (isOpen && !method.isHidden()) return true;
                    continue;
                }
                if (method.isHidden() && call.opcode == Opcodes.INVOKEINTERFACE) continue;
                Member callee = Classes.resolve(call, method.owner);
                if (!Classes.isJdk(callee.owner()) && !methods.contains(callee.body())) methods.add(callee.body());
            }
        }
        return false;
    }
}
