package dev.culebra.classgen;

import static org.objectweb.asm.Opcodes.AALOAD;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.RETURN;
import static org.objectweb.asm.Opcodes.V22;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Writes and defines a class whose code can name live objects, which HotSpot then treats as constants. */
public final class HiddenClass {
    final String name;
    public final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);

    private final Lookup home;
    private final List<Object> constants = new ArrayList<>();
    private final List<Class<?>> types = new ArrayList<>();

    public HiddenClass(Lookup home, String simpleName, Class<?> parent, Class<?>... interfaces) {
        this.home = home;
        String folder = home.lookupClass().getPackageName().replace('.', '/');
        this.name = folder.isEmpty() ? simpleName : folder + "/" + simpleName;
        String[] names = new String[interfaces.length];
        for (int k = 0; k < names.length; k++) names[k] = Type.getInternalName(interfaces[k]);
        writer.visit(V22, ACC_FINAL, name, null, Type.getInternalName(parent), names);
    }

    /** Emits a load of an object. */
    <T> void push(MethodVisitor code, Class<T> type, T constant) {
        code.visitFieldInsn(GETSTATIC, name, "constant" + constants.size(), type.descriptorString());
        constants.add(constant);
        types.add(type);
    }

    public MethodHandle defineAndFind(String staticMethod, MethodType type) {
        Lookup inside = define();
        try {
            return inside.findStatic(inside.lookupClass(), staticMethod, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(name + " has no " + staticMethod, e);
        }
    }

    /** Adds a constructor without parameters, defines the class, and gives an object of it. */
    public <T> T defineAndCreate(Class<T> parent) {
        MethodType noArguments = MethodType.methodType(void.class);
        MethodWriter constructor = new MethodWriter(this, ACC_PUBLIC, "<init>", noArguments);
        constructor.loadThis();
        constructor.call(INVOKESPECIAL, parent, "<init>", noArguments);
        constructor.returns(void.class);
        constructor.end();
        Lookup inside = define();
        try {
            return parent.cast(
                    inside.findConstructor(inside.lookupClass(), noArguments).invoke());
        } catch (Throwable e) {
            throw new LinkageError("cannot make a " + name, e);
        }
    }

    /** Gives a lookup with full access to the class. It is unloaded once nothing refers to it. */
    public Lookup define() {
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "<clinit>", "()V", null, null);
        String handles = "java/lang/invoke/MethodHandles";
        code.visitMethodInsn(INVOKESTATIC, handles, "lookup", "()L" + handles + "$Lookup;", false);
        code.visitLdcInsn("_");
        code.visitLdcInsn(Type.getType(Object[].class));
        String classData = "(L" + handles + "$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;";
        code.visitMethodInsn(INVOKESTATIC, handles, "classData", classData, false);
        code.visitTypeInsn(CHECKCAST, "[Ljava/lang/Object;");
        for (int k = 0; k < constants.size(); k++) {
            String descriptor = types.get(k).descriptorString();
            writer.visitField(ACC_PRIVATE | ACC_STATIC | ACC_FINAL, "constant" + k, descriptor, null, null);
            code.visitInsn(DUP);
            code.visitLdcInsn(k);
            code.visitInsn(AALOAD);
            code.visitTypeInsn(CHECKCAST, Type.getInternalName(types.get(k)));
            code.visitFieldInsn(PUTSTATIC, name, "constant" + k, descriptor);
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        try {
            return home.defineHiddenClassWithClassData(writer.toByteArray(), constants.toArray(), true);
        } catch (IllegalAccessException e) {
            throw new LinkageError("cannot define " + name, e);
        }
    }
}
