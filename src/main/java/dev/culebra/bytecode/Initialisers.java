package dev.culebra.bytecode;

import dev.culebra.bytecode.ClassFile.Member;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Keeps Java's order of class initialisation. Translation looks down paths that may never run, so it may initialise a
 * class there only if nobody can tell. Any other class is left to Java, which redoes the code that first uses it.
 */
final class Initialisers {
    /** What running a static initialiser early might change; worst last. */
    enum Risk {
        NONE,
        /** The first use would see NoClassDefFoundError in place of ExceptionInInitializerError. */
        MAY_THROW,
        /** It prints, or shares mutable state with other classes. */
        EFFECTS
    }

    private static final int MAX_METHODS_SCANNED = 256;
    private static final List<String> EFFECTFUL = List.of(
            "java/lang/System",
            "java/lang/Runtime",
            "java/lang/Thread",
            "java/lang/Process",
            "java/io/",
            "java/net/",
            "java/nio/file/",
            "java/sql/",
            "dev/culebra/Jit");
    private static final Set<String> TOTAL = Set.of(
            "<init>",
            "valueOf",
            "values",
            "clone",
            "ordinal",
            "desiredAssertionStatus",
            "longBitsToDouble",
            "doubleToRawLongBits",
            "doubleToLongBits",
            "intBitsToFloat",
            "fill");

    private static final ClassValue<AtomicBoolean> WAS_AWAITED = new ClassValue<>() {
        @Override
        protected AtomicBoolean computeValue(Class<?> type) {
            return new AtomicBoolean();
        }
    };

    private final Rights rights;
    private final Set<Class<?>> awaited = new HashSet<>();
    private final Set<Class<?>> ready = new HashSet<>();

    Initialisers(Rights rights) {
        this.rights = rights;
    }

    /** The class has an instance, or its code has run. */
    void know(Class<?> type) {
        ready.add(type);
    }

    /** Initialises the class, if that is needed and risks no more than {@code accepted}; otherwise refuses for now. */
    void require(Class<?> type, Risk accepted) {
        if (ready.contains(type) || Classes.isJdk(type) || Classes.isOurs(type)) return;
        List<Member> pending = new ArrayList<>();
        addInitialisers(type, pending);
        if (!pending.isEmpty()) {
            if (riskOf(pending).compareTo(accepted) > 0 && !isPresumedInitialised(type, pending)) {
                Refusal refusal = new Refusal(
                        "the first use of " + Classes.nameOf(type) + ", whose static initialiser has not run yet",
                        "It compiles once Java has initialised the class.");
                refusal.awaited = type;
                throw refusal;
            }
            initialise(type);
        }
        ready.add(type);
    }

    /** Where the JVM cannot be asked, Java gets one turn: until the next translation that meets the class. */
    private boolean isPresumedInitialised(Class<?> type, List<Member> pending) {
        if (awaited.contains(type) || handleOnStaticOf(pending.get(0).owner()) != null) return false;
        if (WAS_AWAITED.get(type).getAndSet(true)) return true;
        awaited.add(type);
        return false;
    }

    private static void initialise(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException | LinkageError failure) {
            throw new Refusal("a use of " + Classes.nameOf(type) + ", whose static initialiser fails", "Mend it.");
        }
    }

    private void addInitialisers(Class<?> type, List<Member> found) {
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

    private Risk riskOf(List<Member> methods) {
        Risk worst = Risk.NONE;
        for (int next = 0; next < methods.size() && worst != Risk.EFFECTS; next++) {
            if (next == MAX_METHODS_SCANNED) return Risk.EFFECTS;
            if ((methods.get(next).access & (Modifier.ABSTRACT | Modifier.NATIVE)) != 0) {
                worst = Risk.MAY_THROW;
                continue;
            }
            MethodBody body = methods.get(next).body();
            for (Instruction instruction : body.code) {
                Risk risk = riskOf(instruction, body.owner, methods);
                if (risk.compareTo(worst) > 0) worst = risk;
            }
        }
        return worst;
    }

    /** Adds to {@code methods} those that the instruction may run. */
    private Risk riskOf(Instruction instruction, Class<?> from, List<Member> methods) {
        int opcode = instruction.opcode;
        if (opcode == Opcodes.ATHROW || opcode == Opcodes.IDIV || opcode == Opcodes.IREM) return Risk.MAY_THROW;
        if (opcode == Opcodes.LDIV || opcode == Opcodes.LREM) return Risk.MAY_THROW;
        boolean isStaticField = opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC;
        if (!isStaticField && !instruction.isCall()) return Risk.NONE;
        if (instruction.name.equals("arraycopy") || instruction.owner.startsWith("[")) return Risk.NONE;
        for (String prefix : EFFECTFUL) if (instruction.owner.startsWith(prefix)) return Risk.EFFECTS;
        Class<?> owner = Classes.load(instruction.owner, from);
        if (Classes.isJdk(owner)) {
            boolean isTotal = isStaticField || owner == Math.class || owner == StrictMath.class;
            return isTotal || TOTAL.contains(instruction.name) ? Risk.NONE : Risk.MAY_THROW;
        }
        addInitialisers(owner, methods);
        if (!isStaticField) {
            Member callee = Classes.resolve(instruction, from);
            if (!methods.contains(callee)) methods.add(callee);
            return Risk.NONE;
        }
        Variable variable = Variable.resolve(instruction, from);
        boolean isOwn = methods.contains(ClassFile.of(variable.owner).member("<clinit>", "()V"));
        boolean isFixed = variable.isFinal
                && (variable.type.isPrimitive() || variable.field.isEnumConstant() || variable.field.isSynthetic());
        return isOwn || isFixed ? Risk.NONE : Risk.EFFECTS;
    }
}
