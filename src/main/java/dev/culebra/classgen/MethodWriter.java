package dev.culebra.classgen;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes a method of a {@link HiddenClass} in terms of classes rather than descriptors. */
public final class MethodWriter {
    /** A local variable. */
    public record Variable(int index, Class<?> type) {}

    /** Without the receiver. */
    public final List<Variable> parameters = new ArrayList<>();

    private final HiddenClass owner;
    private final MethodVisitor code;
    private int nextLocal;

    public MethodWriter(HiddenClass owner, int access, String name, MethodType type) {
        this.owner = owner;
        this.code = owner.writer.visitMethod(access, name, type.descriptorString(), null, null);
        this.nextLocal = (access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
        for (Class<?> parameter : type.parameterArray()) parameters.add(newLocal(parameter));
    }

    private Variable newLocal(Class<?> type) {
        Variable local = new Variable(nextLocal, type);
        nextLocal += Type.getType(type).getSize();
        return local;
    }

    /** How many bytes of code there are so far. */
    public int size() {
        Label here = new Label();
        place(here);
        return here.getOffset();
    }

    public void end() {
        code.visitMaxs(0, 0);
    }

    public void instruction(int opcode) {
        code.visitInsn(opcode);
    }

    public void load(Variable local) {
        code.visitVarInsn(Type.getType(local.type).getOpcode(Opcodes.ILOAD), local.index);
    }

    /** Pops a value into a new variable. */
    public Variable store(Class<?> type) {
        Variable local = newLocal(type);
        assign(local);
        return local;
    }

    /** Pops a value into a variable. */
    public void assign(Variable local) {
        code.visitVarInsn(Type.getType(local.type).getOpcode(Opcodes.ISTORE), local.index);
    }

    public void increment(Variable counter) {
        code.visitIincInsn(counter.index, 1);
    }

    /** Pops an array and an index, and pushes that element. */
    public void loadElement(Class<?> type) {
        instruction(Type.getType(type).getOpcode(Opcodes.IALOAD));
    }

    /** Pops an array, an index and a value, and stores that element. */
    public void storeElement(Class<?> type) {
        instruction(Type.getType(type).getOpcode(Opcodes.IASTORE));
    }

    public void loadThis() {
        code.visitVarInsn(Opcodes.ALOAD, 0);
    }

    /** Gets or puts an {@code Object} field of the class being written. */
    public void field(int opcode, String name) {
        code.visitFieldInsn(opcode, owner.name, name, Object.class.descriptorString());
    }

    public void push(int value) {
        code.visitLdcInsn(value);
    }

    public void push(long value) {
        code.visitLdcInsn(value);
    }

    public <T> void push(Class<T> type, T constant) {
        owner.push(code, type, constant);
    }

    /** HotSpot takes the target for a constant too, and recompiles when it changes. */
    public void pushTarget(MutableCallSite link) {
        push(MutableCallSite.class, link);
        callVirtual(MutableCallSite.class, "getTarget", MethodHandle.class);
    }

    public void cast(Class<?> type) {
        code.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(type));
    }

    public void instanceOf(Class<?> type) {
        code.visitTypeInsn(Opcodes.INSTANCEOF, Type.getInternalName(type));
    }

    public void jump(int opcode, Label target) {
        code.visitJumpInsn(opcode, target);
    }

    public void place(Label label) {
        code.visitLabel(label);
    }

    public void handle(Label start, Label end, Label handler, Class<? extends Throwable> type) {
        code.visitTryCatchBlock(start, end, handler, Type.getInternalName(type));
    }

    public void returns(Class<?> type) {
        code.visitInsn(Type.getType(type).getOpcode(Opcodes.IRETURN));
    }

    public void callStatic(Class<?> in, String name, Class<?> result, Class<?>... takes) {
        call(Opcodes.INVOKESTATIC, in, name, MethodType.methodType(result, takes));
    }

    public void callVirtual(Class<?> in, String name, Class<?> result, Class<?>... takes) {
        int opcode = in.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL;
        call(opcode, in, name, MethodType.methodType(result, takes));
    }

    /** Calls a static method of the class being written. */
    public void callOwn(String name, MethodType type) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, owner.name, name, type.descriptorString(), false);
    }

    public void invokeExact(MethodType type) {
        call(Opcodes.INVOKEVIRTUAL, MethodHandle.class, "invokeExact", type);
    }

    public void call(int opcode, Class<?> in, String name, MethodType type) {
        code.visitMethodInsn(opcode, Type.getInternalName(in), name, type.descriptorString(), in.isInterface());
    }

    /** From a primitive to its word. */
    public void toBits(Class<?> type) {
        if (type == double.class) callStatic(Double.class, "doubleToRawLongBits", long.class, double.class);
        if (type == float.class) callStatic(Float.class, "floatToRawIntBits", int.class, float.class);
        if (type != double.class && type != long.class) instruction(Opcodes.I2L);
    }

    /** From a word to a primitive. Compiled code keeps a value that is narrower than {@code int} within its range. */
    public void fromBits(Class<?> type) {
        if (type != double.class && type != long.class) instruction(Opcodes.L2I);
        if (type == double.class) callStatic(Double.class, "longBitsToDouble", double.class, long.class);
        if (type == float.class) callStatic(Float.class, "intBitsToFloat", float.class, int.class);
    }

    /** Nothing, of type {@code void}, becomes null. */
    public void box(Class<?> type) {
        if (type == void.class) instruction(Opcodes.ACONST_NULL);
        else if (type.isPrimitive()) callStatic(boxOf(type), "valueOf", boxOf(type), type);
    }

    public void unbox(Class<?> type) {
        if (type == void.class) {
            instruction(Opcodes.POP);
        } else if (type.isPrimitive()) {
            cast(boxOf(type));
            callVirtual(boxOf(type), type.getName() + "Value", type);
        }
    }

    private static Class<?> boxOf(Class<?> primitive) {
        return MethodType.methodType(primitive).wrap().returnType();
    }

    /** Pushes a new {@code Object[]} of some variables. */
    public void boxedArray(List<Variable> elements) {
        push(elements.size());
        code.visitTypeInsn(Opcodes.ANEWARRAY, Type.getInternalName(Object.class));
        for (int k = 0; k < elements.size(); k++) {
            instruction(Opcodes.DUP);
            push(k);
            load(elements.get(k));
            box(elements.get(k).type);
            instruction(Opcodes.AASTORE);
        }
    }
}
