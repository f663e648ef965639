package dev.culebra.classfile;

import dev.culebra.classfile.ClassFile.Member;
import org.objectweb.asm.Opcodes;

/** Checks that the methods which the compiler knows by name have not been mocked or otherwise changed. */
public final class AgentCheck {
    private AgentCheck() {}

    /** Refuses if this call of a static method, made in {@code from}, reaches a changed method of the JDK. */
    public static void confirmStatic(Bytecode call, Class<?> from) {
        // Our math routines only use the JDK's names to ask for instructions.
        if (call.owner.startsWith("java/") && !Classes.isMath(from)) confirm(Classes.load(call.owner, from), call);
    }

    /** Refuses if this call, on a receiver of this class, reaches a changed method of the JDK. */
    public static void confirm(Class<?> receiver, Bytecode call) {
        if (!Classes.isJdk(receiver) || receiver.isHidden()) return;
        Member member = MethodResolver.inClasses(receiver, call.name, call.descriptor);
        if (member != null) member.confirm();
    }

    /** Tells whether this is an enum's {@code values}, and still only copies the array that the Java compiler made. */
    public static boolean isValues(Member method) {
        if (!method.owner().isEnum() || !method.name.equals("values") || !method.descriptor.startsWith("()")) {
            return false;
        }
        Bytecode[] code = method.body().code;
        if (code[0].opcode != Opcodes.GETSTATIC || !code[0].name.endsWith("$VALUES")) return false;
        for (int i = 1; i < code.length - 1; i++) {
            Bytecode step = code[i];
            boolean copies = step.name.equals("clone") || step.name.equals("arraycopy");
            if (step.endsBlock() || !(copies || step.name.isEmpty())) return false;
        }
        return true;
    }
}
