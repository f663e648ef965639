package dev.culebra.engine.options;

import java.lang.invoke.MethodHandles.Lookup;
import org.jspecify.annotations.Nullable;

/**
 * What an {@code Engine} was asked for.
 *
 * @param ceiling the best instruction set that may be used
 * @param lookup the user's access to a module that is not open
 */
public record Options(
        boolean strict,
        InstructionSet ceiling,
        @Nullable Lookup lookup,
        boolean trustsMappedFiles,
        Tuning tuning,
        ApiObjects api) {

    /** The options that the system properties and the environment ask for. */
    public static Options fromSettings(ApiObjects api) {
        return new Options(Settings.STRICT, Settings.CEILING, null, false, Tuning.DEFAULT, api);
    }

    public Options withStrict() {
        return new Options(true, ceiling, lookup, trustsMappedFiles, tuning, api);
    }

    public Options withCeiling(InstructionSet best) {
        return new Options(strict, best, lookup, trustsMappedFiles, tuning, api);
    }

    public Options withLookup(Lookup access) {
        return new Options(strict, ceiling, access, trustsMappedFiles, tuning, api);
    }

    public Options withMappedFiles() {
        return new Options(strict, ceiling, lookup, true, tuning, api);
    }

    public Options withTuning(Tuning other) {
        return new Options(strict, ceiling, lookup, trustsMappedFiles, other, api);
    }

    /** Whether the library is turned off, so that everything runs as Java and nothing is said about it. */
    public boolean isOff() {
        return ceiling == InstructionSet.JAVA;
    }

    /** Whether the same code serves both. {@code MethodHandles.lookup()} makes a new object each time it is called. */
    public boolean sharesCodeWith(Options other) {
        return this == other
                || (strict == other.strict
                        && ceiling == other.ceiling
                        && trustsMappedFiles == other.trustsMappedFiles
                        && tuning == other.tuning
                        && sameAccess(lookup, other.lookup));
    }

    private static boolean sameAccess(@Nullable Lookup a, @Nullable Lookup b) {
        if (a == null || b == null) return a == b;
        return a.lookupClass() == b.lookupClass() && a.lookupModes() == b.lookupModes();
    }

    @Override
    public String toString() {
        return "isa=" + ceiling + (strict ? ", strict" : "") + (lookup == null ? "" : ", lookup=" + lookup)
                + (trustsMappedFiles ? ", trustMappedFiles" : "");
    }
}
