package dev.culebra.bytecode;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.runtime.ObjectMethods;
import java.util.ArrayList;
import java.util.List;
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
        MethodBody body = new MethodBody(record, "", Lambdas.ADAPTER, site.name, site.descriptor, code);
        site.resolved = body;
        return body;
    }

    /** The order is not specified, and it shows if a component's own {@code equals} throws or has an effect. */
    private static List<Handle> inJavasOrder(Instruction site, Class<?> record) {
        List<Handle> components = new ArrayList<>();
        boolean canShow = false;
        // The class and the names come before the components.
        for (int k = 2; k < site.bootstrapArguments.length; k++) {
            Handle component = (Handle) site.bootstrapArguments[k];
            components.add(component);
            canShow |= component.getDesc().length() > 1;
        }
        return canShow && components.size() > 1 ? observeOrder(components, record) : components;
    }

    /** Stands for a record whose components are all zero or null, and notes the order in which they are read. */
    private record Spy(List<Handle> seen) {}

    /** Has the JDK make an {@code equals} for components of the same types, and watches it compare two spies. */
    private static List<Handle> observeOrder(List<Handle> components, Class<?> record) {
        try {
            Lookup lookup = MethodHandles.lookup();
            MethodHandle note = MethodHandles.filterArguments(
                    lookup.findVirtual(List.class, "add", methodType(boolean.class, Object.class)),
                    0,
                    lookup.findGetter(Spy.class, "seen", List.class));
            MethodHandle[] getters = new MethodHandle[components.size()];
            for (int k = 0; k < getters.length; k++) {
                Handle component = components.get(k);
                getters[k] = MethodHandles.filterReturnValue(
                        MethodHandles.dropReturn(MethodHandles.insertArguments(note, 1, component)),
                        MethodHandles.zero(Classes.load(Type.getType(component.getDesc()), record)));
            }
            MethodType type = methodType(boolean.class, Spy.class, Object.class);
            CallSite equals = (CallSite) ObjectMethods.bootstrap(lookup, "equals", type, Spy.class, "", getters);
            Spy spy = new Spy(new ArrayList<>());
            boolean areEqual = (boolean) equals.getTarget().invokeExact(spy, (Object) new Spy(new ArrayList<>()));
            if (areEqual && spy.seen.size() == components.size()) return spy.seen;
        } catch (Refusal | Error unrelated) {
            throw unrelated;
        } catch (Throwable rejected) {
            // A later JDK may insist on a real record's getters.
        }
        throw new Refusal("a record's generated equals on this JDK", "Write the method out, or use the components.");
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
