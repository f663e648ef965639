package dev.culebra.classfile;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * What a method may come to, through the program's own methods that its calls name. This is a cheap look, and may be
 * wrong either way. It only decides which methods are worth copying, so that they use native code's {@code Math} or lead
 * back to native code; the translator asks the same question, and notes where the answer misses something.
 */
public final class CallTree {
    private static final int MAX_METHODS = 32;
    /** A tree of no more methods than this is taken for a computation, and not for a framework such as a logger. */
    private static final int FEW_METHODS = 16;

    private final List<MethodBody> methods = new ArrayList<>();
    private boolean callsMath;
    private boolean hasLoop;
    private boolean hasOpenCall;
    private boolean isRecursive;
    private boolean recursesThroughLinks;

    CallTree(MethodBody root) {
        methods.add(root);
        for (int next = 0; next < methods.size() && next < MAX_METHODS; next++) visit(methods.get(next));
    }

    /** Whether a call is of {@code Math.exp} or its kin, whose last place may differ between native code and the JVM. */
    public static boolean isInexactMath(Bytecode call) {
        if (!call.owner.equals("java/lang/Math")) return false;
        return switch (call.name) {
            case "exp", "expm1", "log", "log10", "log1p", "pow", "cbrt", "hypot" -> true;
            case "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh" -> true;
            default -> false;
        };
    }

    public boolean mayUseInexactMath() {
        return callsMath || (hasOpenCall && isSmall());
    }

    /** Whether it may reach a loop that is worth native code. A copy of a recursion would take too much stack. */
    public boolean mayLoop() {
        return !isRecursive && (methods.getFirst().hasLoop() || mayUseInexactMath() || (hasLoop && isSmall()));
    }

    /** Whether its branches can be counted. A copy calls only itself directly, and any other call takes much stack. */
    public boolean isComputation() {
        return !recursesThroughLinks;
    }

    /** Gives the methods that were found, the root first. */
    public List<MethodBody> methods() {
        return Collections.unmodifiableList(methods);
    }

    private boolean isSmall() {
        return methods.size() <= FEW_METHODS;
    }

    private void visit(MethodBody method) {
        hasLoop |= method.hasLoop();
        for (MethodBody.BasicBlock node : method.nodes) {
            for (int i = node.start; i < node.end && !node.isDoomed; i++) {
                Bytecode call = method.code[i];
                callsMath |= isInexactMath(call);
                if (call.isCall()) follow(call, method);
            }
        }
    }

    private void follow(Bytecode call, MethodBody caller) {
        MethodBody root = methods.getFirst();
        boolean mayRecurse = call.name.equals(root.name) && call.descriptor.equals(root.descriptor) && !root.isHidden();
        boolean isDirect = caller == root && call.opcode == Opcodes.INVOKESTATIC;
        if (call.owner.startsWith("java/")) {
            boolean isCollection =
                    call.owner.startsWith("java/util/") && call.owner.lastIndexOf('/') == "java/util".length();
            hasOpenCall |= call.opcode == Opcodes.INVOKEINTERFACE && !isCollection;
            return;
        }
        ClassFile.Member callee = resolve(call, caller.owner);
        hasOpenCall |= callee != null && !callee.isExact();
        MethodBody body = bodyOf(callee);
        boolean recurses = body == root || (mayRecurse && callee != null && !callee.isExact());
        isRecursive |= recurses;
        recursesThroughLinks |= recurses && !isDirect;
        if (body != null && !methods.contains(body)) methods.add(body);
    }

    /** Gives the program's own method that a call names, if it has code and is no constructor. */
    public static @Nullable MethodBody calleeOf(Bytecode call, Class<?> from) {
        return bodyOf(resolve(call, from));
    }

    private static ClassFile.@Nullable Member resolve(Bytecode call, Class<?> from) {
        if (call.owner.startsWith("java/") || call.owner.startsWith("[") || call.name.equals("<init>")) return null;
        try {
            Class<?> named = Classes.load(call.owner, from);
            if (Classes.isJdk(named) || Classes.isApi(named)) return null;
            ClassFile.Member callee = MethodResolver.resolve(call, from);
            return Classes.isJdk(callee.owner()) ? null : callee;
        } catch (Refusal unreadable) {
            return null;
        }
    }

    private static @Nullable MethodBody bodyOf(ClassFile.@Nullable Member member) {
        try {
            return member != null && member.hasCode() ? member.body() : null;
        } catch (Refusal unreadable) {
            return null;
        }
    }
}
