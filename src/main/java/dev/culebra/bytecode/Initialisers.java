package dev.culebra.bytecode;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Keeps Java's order of class initialisation. Translation looks down paths that may never run, so it runs no
 * initialiser. A path that needs one <em>awaits</em> the class: it is left to Java, or the engine initialises the class
 * and translates again.
 */
public final class Initialisers {
    private final Walk w;
    private final Set<Class<?>> usable = new HashSet<>();

    Initialisers(Walk w) {
        this.w = w;
    }

    /** Whether a translation on this thread would no longer await the class. */
    public static boolean isReady(Class<?> type) {
        ClassStatus status = ClassStatus.of(type);
        return status.failure != null || status.isUsable();
    }

    /** Initialises a class that a call is about to use, and throws what that use would. */
    public static void initialise(Class<?> type) {
        ClassStatus.of(type).initialise();
    }

    /** Initialises a class that a call may never use. If that fails, the kernel throws the error at its first use. */
    public static void initialiseEarly(Class<?> type) {
        ClassStatus status = ClassStatus.of(type);
        try {
            status.initialise();
        } catch (Error thrown) {
            ClassStatus.Failure failure = status.failure;
            if (failure == null) throw thrown;
            failure.unseen().compareAndSet(null, thrown);
        }
    }

    /** Whether the class needs no initialiser to run, now or on any other thread. */
    static boolean isDone(Class<?> type) {
        return Classes.isJdk(type) || Classes.isOurs(type) || ClassStatus.of(type).isDone();
    }

    static boolean areDone(List<Class<?>> types) {
        for (Class<?> type : types) if (!isDone(type)) return false;
        return true;
    }

    /** Java would initialise the class here, unless it has. */
    void require(Class<?> type) {
        if (usable.contains(type)) return;
        if (!isDone(type)) requireUnfinished(type, ClassStatus.of(type));
        usable.add(type);
    }

    /** Making a lambda initialises those of its interfaces that have a default method. */
    void requireInterfaces(Lambdas.Shape lambda) {
        List<Class<?>> interfaces = new ArrayList<>(lambda.interfaces);
        for (Class<?> type : lambda.interfaces) Classes.addInterfaces(type, interfaces);
        for (Class<?> type : interfaces) if (!Classes.isJdk(type) && ClassStatus.hasInstanceCode(type)) require(type);
    }

    private void requireUnfinished(Class<?> type, ClassStatus status) {
        Recipe failure = status.failure;
        if (failure != null) w.exits.failToInitialise(type, failure);
        status.lookAtOwnStack();
        if (!status.isUsable()) throw awaiting(type);
        // The initialiser is calling the kernel. Another thread must wait for it, and it may yet fail.
        w.paths.hold(type);
        Path isUsable = w.paths.known(status);
        if (isUsable == null) isUsable = w.paths.step(status, Classes.nameOf(type) + " is usable", testOf(status));
        if (w.paths.pin(isUsable, false) == 0) throw awaiting(type);
    }

    private static MethodHandle testOf(ClassStatus status) {
        try {
            return MethodHandles.lookup().bind(status, "isUsable", MethodType.methodType(boolean.class));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private Refusal awaiting(Class<?> type) {
        Refusal refusal = new Refusal(
                "the first use of " + Classes.nameOf(type) + ", whose static initialiser has not run yet",
                "It compiles once Java has initialised the class.");
        refusal.awaited = type;
        List<MethodBody> callers = new ArrayList<>();
        for (Activation a = w.activation; a != null; a = a.caller) callers.add(a.method);
        refusal.callers = callers;
        return refusal;
    }
}
