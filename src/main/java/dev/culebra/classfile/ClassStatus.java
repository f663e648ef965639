package dev.culebra.classfile;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * How far the initialisation of one class has come. Where the JVM cannot be asked, an initialiser counts as due until
 * {@link #initialise} has seen it finish. Thread-safe.
 */
public final class ClassStatus {
    /** An initialiser that threw. As in Java, one use gets its error, and all later ones NoClassDefFoundError. */
    public record Failure(Class<?> type, AtomicReference<@Nullable Error> unseen) {
        /** Throws the error that this use of the class gets. */
        public void raise() {
            Error first = unseen.getAndSet(null);
            if (first != null) throw first;
            ensureInitialised(type);
        }
    }

    private static final String INITIALISER = "<clinit>";

    private static final ClassValue<ClassStatus> STATUSES = new ClassCache<>() {
        @Override
        protected ClassStatus computeValue(Class<?> type) {
            return new ClassStatus(type);
        }
    };

    public volatile @Nullable Failure failure;

    private final Class<?> type;
    private volatile @Nullable List<Class<?>> lineage;
    private volatile boolean isDone;
    /** The id of a thread that was seen inside the initialisation, or 0. */
    private volatile long runner;

    private ClassStatus(Class<?> type) {
        this.type = type;
    }

    public static ClassStatus of(Class<?> type) {
        return STATUSES.get(type);
    }

    /** Only such an interface is initialised along with a class. */
    public static boolean hasInstanceCode(Class<?> anInterface) {
        for (Method method : anInterface.getDeclaredMethods()) {
            if ((method.getModifiers() & (Modifier.ABSTRACT | Modifier.STATIC)) == 0) return true;
        }
        return false;
    }

    /** The classes whose initialisers a first use runs: of this one and its supertypes, those that have one. */
    private List<Class<?>> lineage() {
        List<Class<?>> found = lineage;
        if (found != null) return found;
        List<Class<?>> classes = new ArrayList<>();
        for (Class<?> c = type; c != null && !Classes.isJdk(c); c = c.getSuperclass()) {
            classes.add(c);
            if (!c.isInterface()) Classes.addInterfaces(c, classes);
        }
        found = new ArrayList<>();
        for (Class<?> c : classes) {
            if (Classes.isJdk(c) || (c != type && c.isInterface() && !hasInstanceCode(c))) continue;
            if (ClassFile.of(c).member(INITIALISER, "()V") != null) found.add(c);
        }
        lineage = found;
        return found;
    }

    /** Whether a use of the class needs no initialiser that has yet to finish, or that has failed. */
    boolean isDone() {
        if (isDone || hasFinished(type)) return true;
        for (Class<?> c : lineage()) if (c == type || !hasFinished(c)) return false;
        isDone = true;
        return true;
    }

    private static boolean hasFinished(Class<?> type) {
        ClassStatus status = of(type);
        if (!status.isDone && LoadedClass.isAvailable() && LoadedClass.isInitialised(type)) status.isDone = true;
        return status.isDone;
    }

    /** Whether this thread may use the class without running an initialiser, waiting for one, or getting an error. */
    public boolean isUsable() {
        if (isDone()) return true;
        if (runner != Thread.currentThread().threadId()) return false;
        try {
            // This thread has begun the initialisation, so this only finds out whether it has failed since.
            if (LoadedClass.isAvailable()) ensureInitialised(type);
            else initialise();
            return true;
        } catch (LinkageError failed) {
            runner = 0;
            return false;
        }
    }

    /** Notes if this thread is inside every initialiser that the class needs, so that Java would let it go on. */
    public void lookAtOwnStack() {
        List<Class<?>> running = runningHere();
        boolean areAllHere = !running.isEmpty();
        for (Class<?> c : lineage()) areAllHere &= running.contains(c) || hasFinished(c);
        if (areAllHere || running.contains(type))
            runner = Thread.currentThread().threadId();
    }

    /** Runs the initialisers that are still due, or waits for the thread that is running them. */
    public void initialise() {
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
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).forEach(frame -> {
            Class<?> owner = frame.getDeclaringClass();
            if (frame.getMethodName().equals(INITIALISER) && lineage().contains(owner)) running.add(owner);
        });
        return running;
    }
}
