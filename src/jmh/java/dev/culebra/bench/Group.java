package dev.culebra.bench;

import java.util.Locale;

/** Benchmarks of one kind: a table of the results. */
enum Group {
    STRAIGHT("Straight-line loops"),
    BRANCHY("Branches, look-ups and sums"),
    LOOPING("Inner loops"),
    MATH("Math functions"),
    SCALAR("Scalar algorithms"),
    WORKLOADS("Whole jobs", 1500, 100),
    FORMULAS("Formulas"),
    CALLS("Small calls"),
    STREAMING("Streaming memory", 1000, 200),
    PARALLEL("On all cores", 1000, 200),
    COMPILING("Compile time in a warm JVM", 6000, 200),
    STARTUP("Start-up", 300, 500);

    final String title;
    final int warmUpMillis;
    final int iterationMillis;

    Group(String title) {
        this(title, 700, 100);
    }

    Group(String title, int warmUpMillis, int iterationMillis) {
        this.title = title;
        this.warmUpMillis = warmUpMillis;
        this.iterationMillis = iterationMillis;
    }

    /** The name that selects it on the command line. */
    String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether it times running code, for which a speed-up over plain Java means something. */
    boolean isSteadyState() {
        return this != COMPILING && this != STARTUP;
    }
}
