package dev.culebra.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Lets the JVM stop this thread. HotSpot leaves the safepoint poll out of a loop that makes a call, trusting the callee
 * to poll, and a critical downcall does not. So a loop of them would stall the collector for as long as it ran.
 */
public final class Safepoint {
    /** Not final, so that it is never inlined: what polls is the return from it. */
    @SuppressWarnings("FieldCanBeFinal")
    private static MethodHandle nothing = findNothing();

    private Safepoint() {}

    public static void allow() {
        try {
            nothing.invokeExact();
        } catch (Throwable e) {
            throw Unchecked.rethrow(e);
        }
    }

    /** Allows one in every few hundred calls, on average. Threads do not contend for a random number as for a counter. */
    public static void allowSometimes() {
        if ((ThreadLocalRandom.current().nextInt() & 255) == 0) allow();
    }

    @SuppressWarnings("UnusedMethod")
    private static void doNothing() {}

    private static MethodHandle findNothing() {
        try {
            return MethodHandles.lookup().findStatic(Safepoint.class, "doNothing", MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
