package dev.culebra.engine.options;

import java.lang.invoke.MethodHandles.Lookup;
import org.jspecify.annotations.Nullable;

/**
 * What an {@code Engine} was asked for.
 *
 * @param ceiling the best instruction set that may be used
 * @param lookup the user's access to a module that is not open
 * @param fastMath whether floating-point sums may be reordered, and multiplies and adds fused
 * @param background whether calls run as Java while another thread compiles
 */
public record Options(
        boolean strict,
        InstructionSet ceiling,
        @Nullable Lookup lookup,
        boolean trustsMappedFiles,
        boolean fastMath,
        boolean background,
        Tuning tuning,
        ApiObjects api) {

    /** The options that the system properties and the environment ask for. */
    public static Options fromSettings(ApiObjects api) {
        return new Options(
                Settings.STRICT,
                Settings.CEILING,
                null,
                false,
                Settings.FAST_MATH,
                Settings.BACKGROUND,
                Tuning.DEFAULT,
                api);
    }

    public Options withStrict() {
        return new Options(true, ceiling, lookup, trustsMappedFiles, fastMath, background, tuning, api);
    }

    public Options withCeiling(InstructionSet best) {
        return new Options(strict, best, lookup, trustsMappedFiles, fastMath, background, tuning, api);
    }

    public Options withLookup(Lookup access) {
        return new Options(strict, ceiling, access, trustsMappedFiles, fastMath, background, tuning, api);
    }

    public Options withMappedFiles() {
        return new Options(strict, ceiling, lookup, true, fastMath, background, tuning, api);
    }

    public Options withFastMath(boolean isOn) {
        return new Options(strict, ceiling, lookup, trustsMappedFiles, isOn, background, tuning, api);
    }

    public Options withBackground() {
        return new Options(strict, ceiling, lookup, trustsMappedFiles, fastMath, true, tuning, api);
    }

    public Options withTuning(Tuning other) {
        return new Options(strict, ceiling, lookup, trustsMappedFiles, fastMath, background, other, api);
    }

    /** Whether the library is turned off, so that everything runs as Java and nothing is said about it. */
    public boolean isOff() {
        return ceiling == InstructionSet.JAVA;
    }

    /** Whether no call may wait for the compiler. A strict engine has to wait, to know whether to throw. */
    public boolean compilesInBackground() {
        return background && !strict && !isOff();
    }

    /** Whether the same code serves both. {@code MethodHandles.lookup()} makes a new object each time it is called. */
    public boolean sharesCodeWith(Options other) {
        return this == other
                || (strict == other.strict
                        && ceiling == other.ceiling
                        && trustsMappedFiles == other.trustsMappedFiles
                        && fastMath == other.fastMath
                        && background == other.background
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
                + (trustsMappedFiles ? ", trustMappedFiles" : "") + (fastMath ? ", fastMath" : "")
                + (background ? ", background" : "");
    }
}
