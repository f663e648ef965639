package dev.culebra.translate.state;

/** The stated limits of translation; docs/semantics.md lists them. */
public final class Limits {
    /** A kernel may have so many bytecode instructions, after inlining and unrolling. */
    static final int INSTRUCTIONS = 200_000;
    /** A translation may take so many steps of the {@link Budget}. */
    static final int WORK = 4_000_000;

    public static final int INLINING_DEPTH = 256;
    static final int LOOP_DEPTH = 64;
    /** Java reads at most so many values before each call. */
    static final int PATHS = 4096;
    /** Java makes at most so many checks of those values. */
    static final int ASSUMPTIONS = 2 * PATHS;

    static final int WRITTEN_FIELDS = 96;
    /** One variable may stand for so many objects, and a loop may be unrolled over so many. */
    public static final int OBJECTS = 256;
    /** Up to so many objects in an array are bound one by one. More are staged. */
    public static final int CHOICES = 32;
    /** The objects that are staged together may have so many classes. */
    static final int STAGED_CLASSES = 16;
    /** A kernel may have so many sets of staged objects. Each field or element that holds a reference makes one. */
    static final int STAGED_SETS = 64;
    /** A loop's body may have so many copies under {@code Jit.constant}. */
    public static final int COPIES = 4096;

    public static final int RECURSIVE_FUNCTIONS = 256;
    /** A local array of up to so many elements becomes separate values, if only constants index it. */
    public static final int SEPARATE_ELEMENTS = 1024;
    /** For a local array of up to so many elements, loops are unrolled, and a recursive call takes them as values. */
    public static final int UNROLLED_ELEMENTS = 32;
    /** A computed index picks among so many elements of a local array by comparisons. */
    public static final int SELECTED_ELEMENTS = 8;
    /** A local array whose length is computed may have so many elements. */
    public static final int COMPUTED_LENGTH = 256;
    /** The local arrays that are on the native stack may have so many bytes in all. */
    public static final int LOCAL_BYTES = 64 * 1024;

    private Limits() {}
}
