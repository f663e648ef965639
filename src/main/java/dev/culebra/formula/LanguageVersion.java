package dev.culebra.formula;

/** The rules by which a formula's text is read. A serialized formula names its version, and so keeps its meaning. */
public enum LanguageVersion {
    /** Every value is a double, and {@code rate% + fee}, {@code a -- b} and {@code max(x)} are accepted. */
    V1,
    /** Whole numbers are exact within 64 bits, and spellings that people use for something else are refused. */
    V2,
    /** {@code max(x)} is an aggregate, {@code 15%-fee} and {@code (a > 0) ^ (b > 0)} are refused, and a name is the same in either normal form. */
    V3;

    /** New formulas are read by this version. */
    public static final LanguageVersion CURRENT = V3;

    /** Returns the number that stands for this version in a stream. */
    public int number() {
        return ordinal() + 1;
    }

    /** Returns the version with that number, or throws if only a later release knows it. */
    public static LanguageVersion numbered(int number) {
        for (LanguageVersion version : values()) if (version.number() == number) return version;
        throw new IllegalArgumentException("it is written in version " + number
                + " of the language, and this release reads versions 1 to " + CURRENT.number());
    }

    boolean hasWholeNumbers() {
        return this != V1;
    }

    boolean hasAggregates() {
        return this != V1;
    }

    boolean joinsNormalForms() {
        return compareTo(V3) >= 0;
    }

    boolean refusesMoreAmbiguities() {
        return compareTo(V3) >= 0;
    }

    boolean refusesAmbiguities() {
        return this != V1;
    }
}
