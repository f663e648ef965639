package dev.culebra.translate.heap;

import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassCache;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Initialisers;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.MethodResolver;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Table;
import dev.culebra.translate.state.Library;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** The static final arrays that are known never to change, as constant tables. */
public final class ConstantTables {
    private static final ClassValue<Map<FieldInfo, Table>> TABLES = new ClassCache<>() {
        @Override
        protected Map<FieldInfo, Table> computeValue(Class<?> owner) {
            return new ConcurrentHashMap<>();
        }
    };

    private ConstantTables() {}

    /**
     * Tells whether it is javac's table for a switch, and its class would initialise no enum. That initialiser then
     * only fills such tables, which are as well read from its code.
     */
    static boolean needsNoInitialiser(FieldInfo field) {
        return isSwitchMap(field) && Initialisers.areDone(enumsListedBy(initialiserOf(field)));
    }

    private static boolean isSwitchMap(FieldInfo field) {
        return field.owner.isSynthetic() && field.field.getName().startsWith("$SwitchMap$");
    }

    /** Gives the enums whose {@code values()} the code that fills a switch's table calls. */
    public static List<Class<?>> enumsListedBy(MethodBody method) {
        List<Class<?>> enums = new ArrayList<>();
        for (Bytecode instruction : method.code) {
            if (instruction.name.equals("values")) enums.add(Classes.load(instruction.owner, method.owner));
        }
        return enums;
    }

    /** Gives the table that a field is known to hold, or null for any other field. */
    static @Nullable Table of(FieldInfo field, MemberAccess access, Library library) {
        if (!field.isFinal
                || !field.type.isArray()
                || !field.type.getComponentType().isPrimitive()) return null;
        Map<FieldInfo, Table> known = TABLES.get(field.owner);
        if (known.containsKey(field)) return known.get(field);
        long[] entries = null;
        if (isSwitchMap(field)) {
            entries = switchMap(field);
        } else if (Classes.isMath(field.owner)) {
            MethodHandle getter = Objects.requireNonNull(access.getterOrNull(field));
            entries = entriesOf(Objects.requireNonNull(Handles.call(getter)));
        } else if (library.hasConstantTables(field.owner)) {
            entries = literal(field);
        }
        if (entries != null)
            known.putIfAbsent(field, new Table(Primitives.elementOf(field.type.getComponentType()), entries));
        return known.get(field);
    }

    public static Table copyOf(Object array) {
        return new Table(Primitives.elementOf(array.getClass().getComponentType()), entriesOf(array));
    }

    private static long[] entriesOf(Object array) {
        long[] entries = new long[Array.getLength(array)];
        for (int k = 0; k < entries.length; k++) entries[k] = PathStep.bits(array, k);
        return entries;
    }

    private static MethodBody initialiserOf(FieldInfo field) {
        return MethodResolver.resolve(field.owner, "<clinit>", "()V").body();
    }

    /** The JDK's tables are out of reach, so they are read from {@code new T[n] (dup, k, value, store)* putstatic}. */
    private static long @Nullable [] literal(FieldInfo field) {
        Bytecode[] code = initialiserOf(field).code;
        for (int end = 0; end < code.length; end++) {
            if (code[end].opcode != Opcodes.PUTSTATIC || !code[end].name.equals(field.field.getName())) continue;
            int start = end;
            while (start >= 4 && code[start - 4].opcode == Opcodes.DUP && code[start - 2].constant instanceof Number) {
                start -= 4;
            }
            if (start < 2 || code[start - 1].opcode != Opcodes.NEWARRAY) return null;
            long[] entries = new long[(int) Primitives.bitsOf(code[start - 2].constant)];
            for (int i = start; i < end; i += 4) {
                entries[(int) Primitives.bitsOf(code[i + 1].constant)] = Primitives.bitsOf(code[i + 2].constant);
            }
            return entries;
        }
        return null;
    }

    /** Reads each {@code map[CONSTANT.ordinal()] = k}. Like that code, it skips a constant that the enum has lost. */
    private static long @Nullable [] switchMap(FieldInfo field) {
        Bytecode[] code = initialiserOf(field).code;
        long[] entries = null;
        for (int i = 0; i + 4 < code.length; i++) {
            if (code[i].opcode != Opcodes.GETSTATIC || !code[i].name.equals(field.field.getName())) continue;
            if (code[i + 4].opcode != Opcodes.IASTORE) return null;
            Object[] constants = Classes.load(code[i + 1].owner, field.owner).getEnumConstants();
            if (entries == null) entries = new long[constants.length];
            for (int k = 0; k < constants.length; k++) {
                boolean isNamed = ((Enum<?>) constants[k]).name().equals(code[i + 1].name);
                if (isNamed) entries[k] = Primitives.bitsOf(code[i + 3].constant);
            }
        }
        return entries;
    }
}
