package dev.culebra.classfile;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** A field. There is one of these for each, so they compare by identity. */
public final class FieldInfo {
    /** What a class declares, and all the instance fields of its objects, inherited ones first. */
    private record Fields(List<FieldInfo> declared, List<FieldInfo> layout) {}

    private static final ClassValue<Fields> FIELDS = new ClassCache<>() {
        @Override
        protected Fields computeValue(Class<?> type) {
            List<FieldInfo> declared = new ArrayList<>();
            List<FieldInfo> layout = new ArrayList<>();
            if (type.getSuperclass() != null) layout.addAll(layoutOf(type.getSuperclass()));
            for (Field field : declaredFields(type)) {
                declared.add(new FieldInfo(field, layout.size()));
                if (!declared.getLast().isStatic) layout.add(declared.getLast());
            }
            return new Fields(declared, layout);
        }
    };

    public final Field field;
    public final Class<?> owner;
    public final Class<?> type;
    public final boolean isStatic;
    public final boolean isFinal;
    /** An instance field's place in the {@link #layoutOf layout}. */
    public final int index;

    private FieldInfo(Field field, int index) {
        this.field = field;
        this.index = index;
        owner = field.getDeclaringClass();
        type = field.getType();
        isStatic = Modifier.isStatic(field.getModifiers());
        // System.out and its kin are final in name only.
        isFinal = Modifier.isFinal(field.getModifiers()) && owner != System.class;
    }

    /**
     * Tells whether an instance field keeps its value for life. Reflection may set any other final field, and an enum's
     * constructor may run a kernel before it has assigned one.
     */
    public boolean isTrusted() {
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

    public static List<FieldInfo> layoutOf(Class<?> type) {
        return FIELDS.get(type).layout;
    }

    public static List<FieldInfo> declaredBy(Class<?> type) {
        return FIELDS.get(type).declared;
    }

    public static boolean areAllFinal(Class<?> type) {
        for (FieldInfo variable : layoutOf(type)) if (!variable.isFinal) return false;
        return true;
    }

    /** Gives the field that an instruction names. */
    public static FieldInfo resolve(Bytecode access, Class<?> from) {
        if (access.resolved instanceof FieldInfo known) return known;
        Class<?> owner = Classes.load(access.owner, from);
        FieldInfo variable = find(owner, access.name);
        boolean wantsStatic = access.opcode == Opcodes.GETSTATIC || access.opcode == Opcodes.PUTSTATIC;
        if (variable == null
                || variable.isStatic != wantsStatic
                || !variable.type.descriptorString().equals(access.descriptor)) {
            throw Classes.unlinked(owner, access.name);
        }
        access.resolved = variable;
        return variable;
    }

    public static FieldInfo named(Class<?> owner, String name) {
        FieldInfo variable = find(owner, name);
        if (variable == null) throw Classes.unlinked(owner, name);
        return variable;
    }

    private static @Nullable FieldInfo find(Class<?> owner, String name) {
        for (FieldInfo variable : declaredBy(owner))
            if (variable.field.getName().equals(name)) return variable;
        for (Class<?> parent : owner.getInterfaces()) {
            FieldInfo variable = find(parent, name);
            if (variable != null) return variable;
        }
        return owner.getSuperclass() == null ? null : find(owner.getSuperclass(), name);
    }

    @Override
    public String toString() {
        return Classes.nameOf(owner) + "." + field.getName();
    }
}
