package dev.culebra.bench;

import java.util.Locale;

/** Benchmarks of one kind: a table of the results. */
enum Group {
    OBJECTS("Everyday objects", 2000, 50),
    ROWS("Everyday rows", 2000, 50),
    IDIOMS("Everyday idioms", 2000, 50),
    FORMS("Everyday forms of loops", 2000, 50),
    FAST_SUMS("Sums with fastMath", 2000, 50),
    STRAIGHT("Straight-line loops"),
    BRANCHY("Branches, look-ups and sums"),
    BYTES("Bytes and shorts", 1500, 70),
    LOOPING("Inner loops"),
    NESTS("Loop nests over double[][]", 1200, 70),
    PRODUCTS("Matrix products", 1200, 70),
    MATH("Math functions"),
    SCALAR("Scalar algorithms"),
    WORKLOADS("Whole jobs", 1200, 70),
    FORMULAS("Formulas"),
    QUERIES("Formulas over ten million rows", 800, 100),
    CALLS("Small calls"),
    STREAMING("Streaming memory", 600, 120),
    PARALLEL("On all cores", 800, 150),
    COMPILING("Compile time in a warm JVM", 700, 200),
    STARTUP("Start-up", 300, 300);

    final String title;
    final int iterationMillis;
    private final int warmUpMillis;

    Group(String title) {
        this(title, 600, 70);
    }

    Group(String title, int warmUpMillis, int iterationMillis) {
        this.title = title;
        this.warmUpMillis = warmUpMillis;
        this.iterationMillis = iterationMillis;
    }

    int warmUpMillis(Contender contender) {
        if (contender.isPrebuilt()) return 100;
        if (isEveryday() && contender == Contender.JAVA) return 600;
        // The Vector API is very slow until C2 has compiled it.
        if (contender == Contender.VECTOR_API) return 2500;
        // A compiler is a lot of code, of which each part runs only briefly.
        if (this == COMPILING && (contender == Contender.CULEBRA || contender == Contender.JANINO)) return 20_000;
        // HotSpot is busy with Culebra's compiler before it gets to the code that binds a call.
        boolean makesManyCalls = this == WORKLOADS || this == CALLS || this == FORMULAS;
        return makesManyCalls && contender == Contender.CULEBRA ? 3000 : warmUpMillis;
    }

    /** Whether it runs on the default engine, which may leave a loop to Java, and restores its data before each run. */
    boolean isEveryday() {
        return compareTo(FAST_SUMS) <= 0;
    }

    /** The name that selects it on the command line. */
    String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether it times running code, for which a speed-up over plain Java means something. */
    boolean isSteadyState() {
        return this != COMPILING && this != STARTUP;
    }
}
