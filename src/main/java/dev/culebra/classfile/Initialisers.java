package dev.culebra.classfile;

import java.util.List;

/** Runs static initialisers, and tells which have run. */
public final class Initialisers {
    private Initialisers() {}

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
    public static boolean isDone(Class<?> type) {
        return Classes.isJdk(type)
                || Classes.isOurs(type)
                || ClassStatus.of(type).isDone();
    }

    public static boolean areDone(List<Class<?>> types) {
        for (Class<?> type : types) if (!isDone(type)) return false;
        return true;
    }
}
