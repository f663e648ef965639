package dev.culebra.bench;

/** A way to do a job: a column of the tables. */
public enum Contender {
    JAVA("Plain Java"),
    CULEBRA("Culebra"),
    ONE_THREAD("Culebra, one thread"),
    FAST_MATH("Culebra, fastMath"),
    LAMBDA("Culebra, lambda"),
    STREAM("Parallel stream"),
    CLANG("clang"),
    GCC("gcc -ffast-math"),
    ISPC("ISPC"),
    OPENBLAS("OpenBLAS"),
    VECTOR_API("Vector API"),
    EXP4J("exp4j"),
    JANINO("Janino"),
    DUCKDB("DuckDB"),
    DOWNCALL("Bare downcall");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    boolean isCulebra() {
        return this == CULEBRA || this == ONE_THREAD || this == FAST_MATH || this == LAMBDA;
    }

    /** Whether a native compiler built it ahead of time, so that it needs no warm-up and may round differently. */
    boolean isPrebuilt() {
        return this == CLANG || this == GCC || this == ISPC || this == OPENBLAS;
    }
}
