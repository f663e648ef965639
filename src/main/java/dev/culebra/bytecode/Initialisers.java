package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import dev.culebra.bytecode.InitialiserScan.Risk;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Java's order of class initialisation. Translation looks down paths that may never run, so it may initialise a
 * class there only if nobody can tell. Any other class is left to Java, which redoes the code that first uses it.
 */
final class Initialisers {
    /** An initialiser that was run early and threw. As in Java, only the first use gets its error. */
    record Failure(Class<?> type, AtomicReference<@Nullable Error> unseen) implements Recipe {
        @Override
        public Object make(Maker maker) throws ClassNotFoundException {
            Error first = unseen.getAndSet(null);
            if (first != null) throw first;
            return Class.forName(type.getName(), true, type.getClassLoader());
        }
    }

    private static final ClassValue<AtomicBoolean> WAS_AWAITED = new ClassCache<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
            return new AtomicBoolean();
        }
    };

    private final Rights rights;
    private final Set<Class<?>> awaited = new HashSet<>();
    private final Set<Class<?>> ready = new HashSet<>();
    private final Map<Class<?>, Failure> failures = new HashMap<>();

    Initialisers(Rights rights) {
        this.rights = rights;
    }

    /** The class has an instance, or its code has run. */
    void know(Class<?> type) {
        ready.add(type);
    }

    /**
     * Initialises the class, if that is needed and risks no more than {@code accepted}; otherwise refuses for now.
     *
     * @return null unless the initialiser has thrown
     */
    @Nullable
    Failure require(Class<?> type, Risk accepted) {
        if (ready.contains(type) || Classes.isJdk(type) || Classes.isOurs(type)) return null;
        if (failures.containsKey(type)) return failures.get(type);
        List<Member> pending = pendingFor(type);
        if (!pending.isEmpty()) {
            if (new InitialiserScan(this).riskOf(pending).compareTo(accepted) > 0
                    && !isPresumedInitialised(type, pending)) {
                Refusal refusal = new Refusal(
                        "the first use of " + Classes.nameOf(type) + ", whose static initialiser has not run yet",
                        "It compiles once Java has initialised the class.");
                refusal.awaited = type;
                throw refusal;
            }
            initialise(type);
        }
        if (!failures.containsKey(type)) ready.add(type);
        return failures.get(type);
    }

    /** Where the JVM cannot be asked, Java gets one turn: until the next translation that meets the class. */
    private boolean isPresumedInitialised(Class<?> type, List<Member> pending) {
        if (awaited.contains(type) || handleOnStaticOf(pending.get(0).owner()) != null) return false;
        if (WAS_AWAITED.get(type).getAndSet(true)) return true;
        awaited.add(type);
        return false;
    }

    private void initialise(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException hidden) {
            throw new Refusal("a use of " + Classes.nameOf(type) + ", which its loader cannot find", "Use it first.");
        } catch (Error thrown) {
            failures.put(type, new Failure(type, new AtomicReference<>(thrown)));
        }
    }

    /** The initialisers that a first use of the class would run. */
    List<Member> pendingFor(Class<?> type) {
        List<Member> found = new ArrayList<>();
        List<Class<?>> classes = new ArrayList<>();
        for (Class<?> c = type; c != null && !Classes.isJdk(c); c = c.getSuperclass()) {
            classes.add(c);
            if (!c.isInterface()) Classes.addInterfaces(c, classes);
        }
        for (Class<?> c : classes) {
            if (Classes.isJdk(c) || ready.contains(c) || (c != type && c.isInterface() && !hasCode(c))) continue;
            Member initialiser = ClassFile.of(c).member("<clinit>", "()V");
            if (initialiser != null && !found.contains(initialiser) && !isInitialised(c)) found.add(initialiser);
        }
        return found;
    }

    /** Only an interface with a default method is initialised along with a class. */
    private static boolean hasCode(Class<?> anInterface) {
        for (java.lang.reflect.Method method : anInterface.getDeclaredMethods()) {
            if ((method.getModifiers() & (Modifier.ABSTRACT | Modifier.STATIC)) == 0) return true;
        }
        return false;
    }

    /** False too while its initialiser is running. */
    boolean isDone(Class<?> type) {
        return Classes.isJdk(type) || Classes.isOurs(type) || isInitialised(type);
    }

    /** The JDK has no query for this, but a handle on a static field has another class until then. */
    private boolean isInitialised(Class<?> type) {
        VarHandle handle = handleOnStaticOf(type);
        return handle != null && !handle.getClass().getName().contains("Lazy");
    }

    private @Nullable VarHandle handleOnStaticOf(Class<?> type) {
        for (Variable variable : Variable.declaredBy(type)) {
            try {
                if (variable.isStatic) return rights.in(type).unreflectVarHandle(variable.field);
            } catch (IllegalAccessException closed) {
                // Another may be public.
            }
        }
        return null;
    }
}
