package dev.culebra.translate.state;

/** The stated limits of translation; docs/semantics.md lists them. */
public final class Limits {
    /** Bytecode instructions in a kernel, after inlining and unrolling. */
    static final int INSTRUCTIONS = 200_000;
    /** Steps of the {@link Budget}. */
    static final int WORK = 4_000_000;


    public static final int INLINING_DEPTH = 256;
    static final int LOOP_DEPTH = 64;
    /** Values that Java reads before each call. */
    static final int PATHS = 4096;
    /** Checks that Java makes of them. */
    static final int ASSUMPTIONS = 2 * PATHS;

    static final int WRITTEN_FIELDS = 96;
    /** Objects that one variable may stand for, and iterations of a loop unrolled over them. */
    public static final int OBJECTS = 256;
    /** Elements of an array of objects that may be chosen by a computed index. */
    public static final int CHOICES = 32;
    /** Classes among the objects that are staged together. */
    static final int STAGED_CLASSES = 16;
    /** Sets of staged objects. Each field or element that holds a reference makes one. */
    static final int STAGED_SETS = 64;
    /** Copies of a loop's body under {@code Jit.constant}. */
    public static final int COPIES = 4096;

    public static final int RECURSIVE_FUNCTIONS = 256;
    /** Elements of a local array that is only indexed by constants, and so becomes separate values. */
    public static final int SEPARATE_ELEMENTS = 1024;
    /** Elements of a local array for which loops are unrolled, or that is passed to a recursive call as values. */
    public static final int UNROLLED_ELEMENTS = 32;
    /** Elements of a local array that a computed index picks among by comparisons. */
    public static final int SELECTED_ELEMENTS = 8;
    /** Elements of a local array whose length is computed. */
    public static final int COMPUTED_LENGTH = 256;
    /** All other local arrays together. */
    public static final int LOCAL_BYTES = 64 * 1024;

    private Limits() {}
}
