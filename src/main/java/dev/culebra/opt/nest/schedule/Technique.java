package dev.culebra.opt.nest.schedule;

/** What can be done to a loop. Each phrase ends the sentence "The loop at ...". */
public enum Technique {
    TILE("runs in cache tiles and register tiles"),
    LANES("runs in lanes"),
    INSIDE_LANES("runs as part of the vectorised loop around it"),
    JAM("runs several iterations side by side"),
    SKEW("runs several iterations side by side, each a little behind the last"),
    INTERCHANGE("changes places with the loop inside it"),
    DISTRIBUTE("runs as several loops, each with a part of its body"),
    SPLIT("runs as several loops, each over a part of its range"),
    PEEL("has its first iteration peeled off"),
    UNIT_STRIDE("has a version for a stride of 1"),
    PROMOTE("keeps array elements in registers"),
    FLATTEN("runs without branches");

    public final String phrase;

    Technique(String phrase) {
        this.phrase = phrase;
    }
}
