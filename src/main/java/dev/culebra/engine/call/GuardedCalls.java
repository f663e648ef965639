package dev.culebra.engine.call;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.NOP;

import dev.culebra.classgen.HiddenClass;
import dev.culebra.classgen.MethodWriter;
import dev.culebra.classgen.MethodWriter.Variable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Writes a binder's calls of method handles and its accesses to native memory. The JDK forces those inline, with up to
 * twenty guards each, however large the caller. C1 recurses once for each guard in a method, and a few thousand overflow
 * its stack, which kills the JVM with no message. So all but the first calls go through methods of their own, which C1
 * finds too long to inline. C2 still inlines them, within its usual limits.
 */
final class GuardedCalls {
    private static final int MAX_INLINE = 32;
    /** C1 inlines a method of up to 35 bytes. */
    private static final int OUTLINED_BYTES = 36;

    private final HiddenClass home;
    private final MethodWriter code;
    private final Set<String> outlined = new HashSet<>();
    private int count;

    GuardedCalls(HiddenClass home, MethodWriter code) {
        this.home = home;
        this.code = code;
    }

    void invoke(MethodHandle handle, List<Variable> operands) {
        if (++count <= MAX_INLINE) {
            invokeIn(code, handle, operands);
            return;
        }
        String name = "handle" + count;
        MethodWriter own = outline(name, handle.type());
        invokeIn(own, handle, own.parameters);
        end(own, handle.type());
        for (Variable operand : operands) code.load(operand);
        code.callOwn(name, handle.type());
    }

    private static void invokeIn(MethodWriter method, MethodHandle handle, List<Variable> operands) {
        method.push(MethodHandle.class, handle);
        for (Variable operand : operands) method.load(operand);
        method.invokeExact(handle.type());
    }

    /** Calls a method whose arguments are on the stack. */
    void callStatic(Class<?> owner, String name, MethodType type) {
        if (++count <= MAX_INLINE) {
            code.call(INVOKESTATIC, owner, name, type);
            return;
        }
        if (outlined.add(name)) {
            MethodWriter own = outline(name, type);
            for (Variable parameter : own.parameters) own.load(parameter);
            own.call(INVOKESTATIC, owner, name, type);
            end(own, type);
        }
        code.callOwn(name, type);
    }

    private MethodWriter outline(String name, MethodType type) {
        MethodWriter own = new MethodWriter(home, ACC_STATIC, name, type);
        for (int k = 0; k < OUTLINED_BYTES; k++) own.instruction(NOP);
        return own;
    }

    private static void end(MethodWriter own, MethodType type) {
        own.returns(type.returnType());
        own.end();
    }
}
