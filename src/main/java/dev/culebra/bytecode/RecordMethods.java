package dev.culebra.bytecode;

import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A record's generated {@code equals} as a static method, written from the JDK's specification of it. */
final class RecordMethods {
    private RecordMethods() {}

    static boolean isEquals(Instruction site) {
        return site.owner.equals("java/lang/runtime/ObjectMethods") && site.name.equals("equals");
    }

    static MethodBody equalsOf(Instruction site, Class<?> record) {
        if (site.resolved instanceof MethodBody known) return known;
        String name = Type.getInternalName(record);
        Label different = new Label();
        CodeReader code = new CodeReader();
        code.visitVarInsn(Opcodes.ALOAD, 1);
        code.visitTypeInsn(Opcodes.INSTANCEOF, name);
        code.visitJumpInsn(Opcodes.IFEQ, different);
        // The class and the names come before the components.
        for (int k = 2; k < site.bootstrapArguments.length; k++) {
            Handle component = (Handle) site.bootstrapArguments[k];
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
        MethodBody body = new MethodBody(record, "", Lambdas.ADAPTER, site.name, site.descriptor, code);
        site.resolved = body;
        return body;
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
