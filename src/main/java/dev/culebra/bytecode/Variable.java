package dev.culebra.bytecode;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** A field. There is one of these for each, so they compare by identity. */
final class Variable {
    /** What a class declares, and all the instance fields of its objects, inherited ones first. */
    private record Fields(List<Variable> declared, List<Variable> layout) {}

    private static final ClassValue<Fields> FIELDS = new ClassCache<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
            List<Variable> declared = new ArrayList<>();
            List<Variable> layout = new ArrayList<>();
            if (type.getSuperclass() != null) layout.addAll(layoutOf(type.getSuperclass()));
            for (Field field : declaredFields(type)) {
                declared.add(new Variable(field, layout.size()));
                if (!declared.getLast().isStatic) layout.add(declared.getLast());
            }
            return new Fields(declared, layout);
        }
    };

    final Field field;
    final Class<?> owner;
    final Class<?> type;
    final boolean isStatic;
    final boolean isFinal;
    /** An instance field's place in the {@link #layoutOf layout}. */
    final int index;

    private Variable(Field field, int index) {
        this.field = field;
        this.index = index;
        owner = field.getDeclaringClass();
        type = field.getType();
        isStatic = Modifier.isStatic(field.getModifiers());
        // System.out and its kin are final in name only.
        isFinal = Modifier.isFinal(field.getModifiers()) && owner != System.class;
    }

    /**
     * Whether an instance field keeps its value for life. Reflection may set any other final field, and an enum's
     * constructor may run a kernel before it has assigned one.
     */
    boolean isTrusted() {
        return isFinal && (owner.isRecord() || owner.isHidden() || Classes.isJdk(owner));
    }

    private static Field[] declaredFields(Class<?> type) {
        try {
            return type.getDeclaredFields();
        } catch (LinkageError missing) {
            throw new Refusal(
                    "a field of " + Classes.nameOf(type) + " (" + missing + ")",
                    "Put the classes of all its fields on the class path.");
        }
    }

    static List<Variable> layoutOf(Class<?> type) {
        return FIELDS.get(type).layout;
    }

    static List<Variable> declaredBy(Class<?> type) {
        return FIELDS.get(type).declared;
    }

    static boolean areAllFinal(Class<?> type) {
        for (Variable variable : layoutOf(type)) if (!variable.isFinal) return false;
        return true;
    }

    /** The field that an instruction names. */
    static Variable resolve(Instruction access, Class<?> from) {
        if (access.resolved instanceof Variable known) return known;
        Class<?> owner = Classes.load(access.owner, from);
        Variable variable = find(owner, access.name);
        boolean wantsStatic = access.opcode == Opcodes.GETSTATIC || access.opcode == Opcodes.PUTSTATIC;
        if (variable == null
                || variable.isStatic != wantsStatic
                || !variable.type.descriptorString().equals(access.descriptor)) {
            throw Classes.unlinked(owner, access.name);
        }
        access.resolved = variable;
        return variable;
    }

    static Variable named(Class<?> owner, String name) {
        Variable variable = find(owner, name);
        if (variable == null) throw Classes.unlinked(owner, name);
        return variable;
    }

    private static @Nullable Variable find(Class<?> owner, String name) {
        for (Variable variable : declaredBy(owner)) if (variable.field.getName().equals(name)) return variable;
        for (Class<?> parent : owner.getInterfaces()) {
            Variable variable = find(parent, name);
            if (variable != null) return variable;
        }
        return owner.getSuperclass() == null ? null : find(owner.getSuperclass(), name);
    }

    @Override
    public String toString() {
        return Classes.nameOf(owner) + "." + field.getName();
    }
}
