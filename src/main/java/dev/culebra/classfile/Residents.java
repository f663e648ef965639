package dev.culebra.classfile;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.V22;

import dev.culebra.runtime.Unchecked;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Gets the rights that only code in a package itself has: to define hidden classes and lambdas there, and to call the methods
 * that ask who their caller is. An open package takes an ordinary class from anyone, and that class gives out its own lookup.
 */
public final class Residents {
    private static final ClassValue<AtomicReference<@Nullable Lookup>> LOOKUPS = new ClassCache<>() {
        @Override
        protected AtomicReference<@Nullable Lookup> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    private Residents() {}

    /** Gives the lookup of a class in the same package as that of {@code beside}, which has package access. */
    public static Lookup lookupBeside(Lookup beside) {
        AtomicReference<@Nullable Lookup> known = LOOKUPS.get(beside.lookupClass());
        if (known.get() == null) known.compareAndSet(null, define(beside));
        return Objects.requireNonNull(known.get());
    }

    private static Lookup define(Lookup beside) {
        String name = beside.lookupClass().getName().replace('.', '/') + "$$Culebra$"
                + Long.toHexString(ThreadLocalRandom.current().nextLong());
        MethodType type = MethodType.methodType(Lookup.class);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V22, ACC_FINAL | ACC_SYNTHETIC, name, null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "lookup", type.descriptorString(), null, null);
        code.visitMethodInsn(INVOKESTATIC, "java/lang/invoke/MethodHandles", "lookup", type.descriptorString(), false);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        try {
            Class<?> resident = beside.defineClass(writer.toByteArray());
            return (Lookup) beside.findStatic(resident, "lookup", type).invokeExact();
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }
}
