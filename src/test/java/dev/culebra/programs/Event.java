package dev.culebra.programs;

/** What may happen to a program. A run counts these, since agreeing with Java means little if Java did the work. */
enum Event {
    /** Some of its calls ran as machine code. */
    NATIVE,
    VECTORISED,
    /** Some of its native calls went through the hot binder. */
    HOT,
    /** Its first call left native code by an exit. */
    LEFT,
    /** It has the trait {@link Trait#REFUSABLE}. */
    REFUSABLE,
    REFUSABLE_BUT_NATIVE,
    /** It ran on the default engine, which alone has the events below. */
    DEFAULT_ENGINE,
    /** Its calls raced against Java. */
    TIMED,
    /** It was compiled again, with a history of its branches. */
    TUNED,
    /** One call of a range was timed in several parts. */
    CUT,
    /** A call ran as Java until its version had earned a compile. */
    WAITED,
    /** A native version went back to Java. */
    GIVEN_UP,
    /** A site that had been given up became native again. */
    TAKEN_BACK
}
