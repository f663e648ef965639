package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.translate.flow.IntrinsicContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the intrinsics for a call by owner, name and descriptor. {@link KnownMethods} fills it. */
final class IntrinsicTable {
    /** An empty descriptor stands for every overload. */
    private record Entry(String owner, String descriptor, Intrinsic intrinsic) {}

    private static final String ANY_NAME = "*";
    private static final List<Entry> NONE = List.of();

    private final Map<String, List<Entry>> byName = new HashMap<>();

    /** Adds methods, each a name with or without a descriptor, or a star for all that the owner has. */
    void add(String owner, Intrinsic intrinsic, String... methods) {
        for (String method : methods) {
            int end = method.indexOf('(');
            String name = end < 0 ? method : method.substring(0, end);
            byName.putIfAbsent(name, new ArrayList<>());
            Objects.requireNonNull(byName.get(name))
                    .add(new Entry(owner, end < 0 ? "" : method.substring(end), intrinsic));
        }
    }

    /** Adds a method once for each of some primitive types, whose letter takes the place of each {@code #}. */
    void addEach(String owner, Intrinsic intrinsic, String method, String types) {
        for (char type : types.toCharArray()) add(owner, intrinsic, method.replace('#', type));
    }

    /**
     * Tries the intrinsics of a call in the order of their adding, and gives the first answer.
     *
     * @param receiver the exact class of a virtual call's receiver, or null for any other call
     */
    @Nullable
    Object apply(IntrinsicContext walk, @Nullable Class<?> receiver, Bytecode call, Object[] arguments) {
        for (String name : new String[] {call.name, ANY_NAME}) {
            for (Entry entry : byName.getOrDefault(name, NONE)) {
                if (!matches(entry, receiver, call)) continue;
                Object outcome = entry.intrinsic.apply(walk, call, arguments);
                if (outcome != null) return outcome;
            }
        }
        return null;
    }

    /** Tells whether some intrinsic has the name of a call of the JDK, and an owner that the call's receiver may be. */
    boolean hasName(Bytecode call) {
        for (Entry entry : byName.getOrDefault(call.name, NONE)) {
            if (!entry.owner.startsWith("java/")) continue;
            Class<?> known = Classes.load(entry.owner, IntrinsicTable.class);
            Class<?> named = Classes.load(call.owner, IntrinsicTable.class);
            if (known.isAssignableFrom(named) || (named != Object.class && named.isAssignableFrom(known))) return true;
        }
        return false;
    }

    private static boolean matches(Entry entry, @Nullable Class<?> receiver, Bytecode call) {
        if (!entry.descriptor.isEmpty() && !entry.descriptor.equals(call.descriptor)) return false;
        if (receiver == null) return entry.owner.equals(call.owner);
        if (entry.owner.equals("java/lang/Object")) return true;
        // A user's class may implement an interface of the JDK in any way.
        return (Classes.isJdk(receiver) || !entry.owner.startsWith("java/"))
                && isSubtype(receiver, entry.owner.replace('/', '.'));
    }

    private static boolean isSubtype(@Nullable Class<?> type, String name) {
        if (type == null) return false;
        for (Class<?> parent : type.getInterfaces()) if (isSubtype(parent, name)) return true;
        return type.getName().equals(name) || isSubtype(type.getSuperclass(), name);
    }
}
