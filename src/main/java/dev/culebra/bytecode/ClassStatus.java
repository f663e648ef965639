package dev.culebra.bytecode;

import java.lang.StackWalker.StackFrame;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** How far the initialisation of one class has come, as far as is certain. Thread-safe. */
final class ClassStatus {
    /** An initialiser that threw. As in Java, only the first use gets its error, unless that has been thrown already. */
    record Failure(Class<?> type, AtomicReference<@Nullable Error> unseen) implements Recipe {
        @Override
        public Object make(Maker maker) {
            Error first = unseen.getAndSet(null);
            if (first != null) throw first;
            ensureInitialised(type);
            return type;
        }
    }

    private static final String INITIALISER = "<clinit>";

    private static final ClassValue<ClassStatus> STATUSES = new ClassCache<>() {
        @Override
        protected ClassStatus computeValue(Class<?> type) {
            return new ClassStatus(type);
        }
    };

    volatile @Nullable Failure failure;

    private final Class<?> type;
    /** The classes whose initialisers a first use runs: of this one and its supertypes, those that have one. */
    private final List<Class<?>> lineage = new ArrayList<>();

    /** One for each class of the lineage; null while some class cannot be asked. */
    private volatile @Nullable List<InitialisationProbe> probes;

    private volatile boolean isDone;
    /** The id of a thread that was seen inside the initialisation, or 0. */
    private volatile long runner;

    private ClassStatus(Class<?> type) {
        this.type = type;
        List<Class<?>> classes = new ArrayList<>();
        for (Class<?> c = type; c != null && !Classes.isJdk(c); c = c.getSuperclass()) {
            classes.add(c);
            if (!c.isInterface()) Classes.addInterfaces(c, classes);
        }
        for (Class<?> c : classes) {
            if (Classes.isJdk(c) || (c != type && c.isInterface() && !hasInstanceCode(c))) continue;
            if (ClassFile.of(c).member(INITIALISER, "()V") != null) lineage.add(c);
        }
        isDone = lineage.isEmpty();
    }

    static ClassStatus of(Class<?> type) {
        return STATUSES.get(type);
    }

    /** Only such an interface is initialised along with a class. */
    static boolean hasInstanceCode(Class<?> anInterface) {
        for (Method method : anInterface.getDeclaredMethods()) {
            if ((method.getModifiers() & (Modifier.ABSTRACT | Modifier.STATIC)) == 0) return true;
        }
        return false;
    }

    /** Asking the JVM takes access to a static field, which these rights may give. */
    void offer(Rights rights) {
        if (isDone || probes != null) return;
        List<InitialisationProbe> found = new ArrayList<>();
        for (Class<?> c : lineage) {
            if (c != type) of(c).offer(rights);
            if (c != type && of(c).isDone()) continue;
            InitialisationProbe probe = InitialisationProbe.of(c, rights);
            if (probe == null) return;
            found.add(probe);
            // A class finishes after its supertypes, so it answers for them.
            if (c == type) break;
        }
        probes = found;
    }

    /** Whether it has finished without an error. False too if the JVM cannot be asked. */
    boolean isDone() {
        if (isDone) return true;
        List<InitialisationProbe> asked = probes;
        if (asked == null) return false;
        for (InitialisationProbe probe : asked) if (!probe.hasFinished()) return false;
        isDone = true;
        return true;
    }

    /** Whether this thread may use the class without running an initialiser, waiting for one, or getting an error. */
    boolean isUsable() {
        if (isDone()) return true;
        if (runner != Thread.currentThread().threadId()) return false;
        try {
            // This thread has begun it, so this returns at once.
            if (probes == null) initialise();
            else ensureInitialised(type);
            return true;
        } catch (LinkageError failed) {
            runner = 0;
            return false;
        }
    }

    /** Looks at the threads' stacks for what the probes cannot tell. */
    void investigate(boolean hasBegun) {
        if (failure != null) return;
        List<Class<?>> running = runningHere();
        boolean areAllHere = !running.isEmpty();
        for (Class<?> c : lineage) areAllHere &= running.contains(c) || (c != type && of(c).isDone());
        if (areAllHere || running.contains(type)) {
            runner = Thread.currentThread().threadId();
        } else if (hasBegun && probes == null && !isRunningAnywhere()) {
            // It has ended, so this only finds out how.
            try {
                initialise();
            } catch (LinkageError failed) {
                // The failure has been noted.
            }
        }
    }

    /** Runs the initialisers that are still due, or waits for the thread that is running them. */
    void initialise() {
        if (isDone) return;
        try {
            ensureInitialised(type);
        } catch (Error thrown) {
            if (failure == null && failsAgain()) failure = new Failure(type, new AtomicReference<>());
            throw thrown;
        }
        if (isDone() || runningHere().isEmpty()) isDone = true;
        else runner = Thread.currentThread().threadId();
    }

    /** The stack or the heap may have run out before the initialiser began, which leaves the class sound. */
    private boolean failsAgain() {
        try {
            ensureInitialised(type);
            return false;
        } catch (LinkageError failed) {
            return true;
        }
    }

    private static void ensureInitialised(Class<?> type) {
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException hidden) {
            throw new NoClassDefFoundError(type.getName());
        }
    }

    private List<Class<?>> runningHere() {
        List<Class<?>> running = new ArrayList<>();
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).forEach((StackFrame frame) -> {
            Class<?> owner = frame.getDeclaringClass();
            if (lineage.contains(owner) && frame.getMethodName().equals(INITIALISER)) running.add(owner);
        });
        return running;
    }

    private boolean isRunningAnywhere() {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (StackTraceElement frame : stack) {
                if (!frame.getMethodName().equals(INITIALISER)) continue;
                for (Class<?> c : lineage) if (c.getName().equals(frame.getClassName())) return true;
            }
        }
        return false;
    }
}
