package dev.culebra.engine.classgen;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.V22;

import dev.culebra.engine.options.Options;
import dev.culebra.runtime.Unchecked;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Finds the rights to call users' methods and to implement their interfaces. */
public final class Lookups {
    private Lookups() {}

    /** Private access to a class, if its package is open to the library or the user's lookup is from its module. */
    public static @Nullable Lookup inside(Class<?> type, Options options) {
        Lookups.class.getModule().addReads(type.getModule());
        Lookup given = options.lookup();
        Lookup lookup = given == null ? null : privateLookup(type, given);
        return lookup != null ? lookup : privateLookup(type, MethodHandles.lookup());
    }

    private static @Nullable Lookup privateLookup(Class<?> type, Lookup from) {
        try {
            return MethodHandles.privateLookupIn(type, from);
        } catch (IllegalAccessException e) {
            return null;
        }
    }

    public static String advice(Class<?> type) {
        return "Add `opens " + type.getPackageName() + " to dev.culebra;` to " + type.getModule()
                + ", or use Jit.engine().lookup(MethodHandles.lookup()).";
    }

    /** Where a hidden class that names some types can be defined: here if they can be reached, else beside a lambda. */
    public static @Nullable Lookup homeFor(List<Class<?>> types, Class<?> lambda, Options options) {
        Lookup own = MethodHandles.lookup();
        if (reaches(own, types)) return own;
        Lookup beside = inside(lambda.getNestHost(), options);
        return beside == null || beside.hasFullPrivilegeAccess() ? beside : resident(beside, lambda);
    }

    private static boolean reaches(Lookup own, List<Class<?>> types) {
        try {
            for (Class<?> type : types) {
                if (type.isPrimitive()) continue;
                Lookups.class.getModule().addReads(type.getModule());
                if (own.findClass(type.getName()) != type) return false;
            }
            return true;
        } catch (ReflectiveOperationException e) {
            return false;
        }
    }

    /** From another module, an open package takes an ordinary class but not a hidden one. The former has the right. */
    private static Lookup resident(Lookup beside, Class<?> lambda) {
        String name = beside.lookupClass().getName().replace('.', '/') + "$$Culebra$"
                + Integer.toHexString(System.identityHashCode(lambda)) + Long.toHexString(System.nanoTime());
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
