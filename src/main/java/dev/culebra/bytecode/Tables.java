package dev.culebra.bytecode;

import dev.culebra.ir.Table;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/** The static final arrays that are known never to change, as constant tables. */
final class Tables {
    private static final ClassValue<Map<Variable, Table>> TABLES = new ClassCache<>() {
        @Override
        protected Map<Variable, Table> computeValue(Class<?> owner) {
            return new ConcurrentHashMap<>();
        }
    };

    private Tables() {}

    /** Null for any other field. */
    static @Nullable Table of(Variable field, Rights rights) {
        if (!field.isFinal
                || !field.type.isArray()
                || !field.type.getComponentType().isPrimitive()) return null;
        Map<Variable, Table> known = TABLES.get(field.owner);
        if (known.containsKey(field)) return known.get(field);
        long[] entries = null;
        boolean isSwitchMap = field.field.isSynthetic() && field.field.getName().startsWith("$SwitchMap$");
        if (Classes.isMath(field.owner) || isSwitchMap) {
            MethodHandle getter = rights.getterOrNull(field);
            entries = getter == null ? switchMap(field) : entriesOf(Objects.requireNonNull(Handles.call(getter)));
        } else if (isJdkTable(field.owner.getName())) {
            entries = literal(field);
        }
        if (entries != null)
            known.putIfAbsent(field, new Table(Primitives.elementOf(field.type.getComponentType()), entries));
        return known.get(field);
    }

    private static boolean isJdkTable(String owner) {
        return owner.startsWith("java.lang.FdLibm$") || owner.startsWith("jdk.internal.util.random.RandomSupport$");
    }

    static Table copyOf(Object array) {
        return new Table(Primitives.elementOf(array.getClass().getComponentType()), entriesOf(array));
    }

    private static long[] entriesOf(Object array) {
        long[] entries = new long[Array.getLength(array)];
        for (int k = 0; k < entries.length; k++) entries[k] = Accessor.bits(array, k);
        return entries;
    }

    private static Instruction[] initialiserOf(Variable field) {
        return Classes.resolve(field.owner, "<clinit>", "()V").body().code;
    }

    /** The JDK's tables are out of reach, so they are read from {@code new T[n] (dup, k, value, store)* putstatic}. */
    private static long @Nullable [] literal(Variable field) {
        Instruction[] code = initialiserOf(field);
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

    /** In a module that is not open, javac's table for a switch is read from {@code map[CONSTANT.ordinal()] = k}. */
    private static long @Nullable [] switchMap(Variable field) {
        Instruction[] code = initialiserOf(field);
        long[] entries = null;
        for (int i = 0; i + 4 < code.length; i++) {
            if (code[i].opcode != Opcodes.GETSTATIC || !code[i].name.equals(field.field.getName())) continue;
            if (code[i + 4].opcode != Opcodes.IASTORE) return null;
            Class<?> type = Classes.load(code[i + 1].owner, field.owner);
            if (entries == null) entries = new long[type.getEnumConstants().length];
            entries[Library.enumConstant(type, code[i + 1].name).ordinal()] = Primitives.bitsOf(code[i + 3].constant);
        }
        return entries;
    }
}
