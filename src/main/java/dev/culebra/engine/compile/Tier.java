package dev.culebra.engine.compile;

/** Says how much time a compile may spend for the sake of faster code. */
public enum Tier {
    /** Only the passes that vector code cannot do without. The program's one loop must be a {@link Block.Role#DRAFT}. */
    DRAFT,
    /** All the passes. */
    TUNED
}
