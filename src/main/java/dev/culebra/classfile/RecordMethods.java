package dev.culebra.classfile;

import dev.culebra.probe.RecordEqualsOrder;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A record's generated {@code equals} as a static method, written from the JDK's specification of it. */
public final class RecordMethods {
    private RecordMethods() {}

    public static boolean isEquals(Bytecode site) {
        return site.owner.equals("java/lang/runtime/ObjectMethods") && site.name.equals("equals");
    }

    public static MethodBody equalsOf(Bytecode site, Class<?> record) {
        if (site.resolved instanceof MethodBody known) return known;
        String name = Type.getInternalName(record);
        Label different = new Label();
        CodeReader code = new CodeReader();
        code.visitVarInsn(Opcodes.ALOAD, 1);
        code.visitTypeInsn(Opcodes.INSTANCEOF, name);
        code.visitJumpInsn(Opcodes.IFEQ, different);
        for (Handle component : inJavasOrder(site, record)) {
            for (int side = 0; side < 2; side++) {
                code.visitVarInsn(Opcodes.ALOAD, side);
                code.visitFieldInsn(Opcodes.GETFIELD, name, component.getName(), component.getDesc());
            }
            jumpIfDifferent(code, component.getDesc(), different);
        }
        code.visitInsn(Opcodes.ICONST_1);
        code.visitInsn(Opcodes.IRETURN);
        code.visitLabel(different);
        code.visitInsn(Opcodes.ICONST_0);
        code.visitInsn(Opcodes.IRETURN);
        code.visitMaxs(4, 2);
        MethodBody body = new MethodBody(record, "", MethodBody.GENERATED, site.name, site.descriptor, code);
        site.resolved = body;
        return body;
    }

    /** The order is not specified, and it shows if a component's own {@code equals} throws or has an effect. */
    private static List<Handle> inJavasOrder(Bytecode site, Class<?> record) {
        List<Handle> components = new ArrayList<>();
        boolean canShow = false;
        // The class and the names come before the components.
        for (int k = 2; k < site.bootstrapArguments.length; k++) {
            Handle component = (Handle) site.bootstrapArguments[k];
            components.add(component);
            canShow |= component.getDesc().length() > 1;
        }
        if (!canShow || components.size() == 1) return components;
        List<Class<?>> types = new ArrayList<>();
        for (Handle component : components) types.add(Classes.load(Type.getType(component.getDesc()), record));
        List<Integer> order = RecordEqualsOrder.of(types);
        if (order == null) {
            throw new Refusal(
                    "a record's generated equals on this JDK", "Write the method out, or use the components.");
        }
        List<Handle> ordered = new ArrayList<>();
        for (int index : order) ordered.add(components.get(index));
        return ordered;
    }

    private static void jumpIfDifferent(CodeReader code, String type, Label different) {
        if (type.length() > 1) {
            String descriptor = "(Ljava/lang/Object;Ljava/lang/Object;)Z";
            code.visitMethodInsn(Opcodes.INVOKESTATIC, "java/util/Objects", "equals", descriptor, false);
            code.visitJumpInsn(Opcodes.IFEQ, different);
        } else if ("JFD".contains(type)) {
            String box = Type.getInternalName(Primitives.boxed(Primitives.named(type.charAt(0))));
            code.visitMethodInsn(Opcodes.INVOKESTATIC, box, "compare", "(" + type + type + ")I", false);
            code.visitJumpInsn(Opcodes.IFNE, different);
        } else {
            code.visitJumpInsn(Opcodes.IF_ICMPNE, different);
        }
    }
}
