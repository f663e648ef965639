package dev.culebra.engine.compile;

import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Turns the library off for one thread at a time, so that plain Java can be timed on the same sites. The test is one load,
 * since a thread-local would be a large part of what is being timed.
 */
public final class Baseline {
    private static final ReentrantLock LOCK = new ReentrantLock();

    /** Not volatile: a thread needs to see only its own write. */
    private static @Nullable Thread thread;

    private Baseline() {}

    public static void run(Runnable action) {
        LOCK.lock();
        Thread outer = thread;
        thread = Thread.currentThread();
        try {
            action.run();
        } finally {
            thread = outer;
            LOCK.unlock();
        }
    }

    /** Whether this thread's calls must go straight to the user's code. */
    public static boolean isOn() {
        Thread own = thread;
        return own != null && own == Thread.currentThread();
    }
}
