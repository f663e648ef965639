package dev.culebra.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/**
 * Lets the JVM stop this thread. HotSpot leaves the safepoint poll out of a loop that makes a call, trusting the callee
 * to poll, and a critical downcall does not. So a loop of them would stall the collector for as long as it ran.
 */
public final class Safepoint {
    private static final int COUNTERS = 128;
    private static final int INTS_PER_CACHE_LINE = 16;

    /** Spread by thread, since one counter would bounce between cores. A lost update only delays a safepoint. */
    private static final int[] CALLS = new int[COUNTERS * INTS_PER_CACHE_LINE];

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

    /** As {@link #allow}, at every 256th call: for native code that takes a few microseconds at most. */
    public static void allowSometimes() {
        int counter = ((int) Thread.currentThread().threadId() & (COUNTERS - 1)) * INTS_PER_CACHE_LINE;
        if ((++CALLS[counter] & 255) == 0) allow();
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
