package dev.culebra.engine;

/**
 * A race between a version and plain Java, on the site's real calls. Each call goes to the side that has had less time
 * in the current round, so the race cannot take more than about twice as long as the better side alone. Java wins by
 * being clearly faster for some rounds in a row. It starts out interpreted, so it gets time for HotSpot to compile it.
 */
final class Trial {
    private static final long ROUND_NANOS = 2_000_000;
    private static final long TOTAL_NANOS = 200_000_000;
    private static final int ROUNDS_TO_WIN = 3;
    private static final double MARGIN = 1.1;

    private final Version version;
    private final String suspicion;

    private long nativeNanos;
    private long nativeWork;
    private long javaNanos;
    private long javaWork;
    private int javaWins;
    private long spent;
    private volatile boolean isOver;

    Trial(Version version, String suspicion) {
        this.version = version;
        this.suspicion = suspicion;
    }

    boolean isOver() {
        return isOver;
    }

    synchronized boolean isJavasTurn() {
        return javaNanos < nativeNanos;
    }

    /** {@code bindingNanos} went to reading and checking slowly, which a hot call would not. */
    void record(boolean inJava, long work, long nanos, long bindingNanos) {
        if (!endsWith(inJava, Math.max(work, 1), nanos, bindingNanos)) return;
        if (javaWins == ROUNDS_TO_WIN) {
            version.kernel.giveUp(version.kernel.name + " was slower than plain Java: " + suspicion);
        }
        version.site.relink(version);
    }

    private synchronized boolean endsWith(boolean inJava, long work, long nanos, long bindingNanos) {
        if (isOver) return false;
        spent += nanos + bindingNanos;
        if (inJava) {
            javaNanos += nanos;
            javaWork += work;
        } else {
            nativeNanos += nanos;
            nativeWork += work;
        }
        if (javaWork == 0 || nativeWork == 0 || javaNanos + nativeNanos < ROUND_NANOS) return false;
        boolean javaWon = MARGIN * javaNanos / javaWork < (double) nativeNanos / nativeWork;
        javaWins = javaWon ? javaWins + 1 : 0;
        javaNanos = javaWork = nativeNanos = nativeWork = 0;
        isOver = javaWins == ROUNDS_TO_WIN || (!javaWon && spent > TOTAL_NANOS);
        return isOver;
    }
}
