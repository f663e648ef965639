package dev.culebra.runtime;

/** Knows how much stack Java code has on the current thread. Asking the operating system is slow, so answers are kept. */
final class ThreadStack {
    /** What HotSpot gives a thread by default. */
    private static final long USUAL_BYTES = 1 << 20;

    private static final ThreadLocal<Long> OF_PLATFORM_THREAD = new ThreadLocal<>();
    /** A virtual thread runs on its carrier's stack, and all carriers are alike. */
    private static volatile long ofCarrier;

    private ThreadStack() {}

    static long bytes() {
        if (Thread.currentThread().isVirtual()) {
            if (ofCarrier == 0) ofCarrier = ask();
            return ofCarrier;
        }
        Long known = OF_PLATFORM_THREAD.get();
        if (known == null) {
            known = ask();
            OF_PLATFORM_THREAD.set(known);
        }
        return known;
    }

    private static long ask() {
        return Math.max(USUAL_BYTES, OperatingSystem.HOST.threadStackBytes());
    }
}
