package dev.culebra.engine;

import dev.culebra.Isa;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What an {@link dev.culebra.Engine} was asked for. */
public record Options(boolean strict, Isa ceiling, @Nullable Lookup lookup, boolean trustsMappedFiles, Tuning tuning) {
    public static final Options DEFAULT = new Options(Settings.flag("culebra.strict"), defaultCeiling(), null, false, Tuning.DEFAULT);

    private static Isa defaultCeiling() {
        return Isa.valueOf(Settings.choice("culebra.isa", "avx512", "avx512", "avx2", "interpreter", "java")
                .toUpperCase(Locale.ROOT));
    }

    public Options withStrict() {
        return new Options(true, ceiling, lookup, trustsMappedFiles, tuning);
    }

    public Options withIsa(Isa isa) {
        return new Options(strict, isa, lookup, trustsMappedFiles, tuning);
    }

    public Options withLookup(Lookup access) {
        return new Options(strict, ceiling, access, trustsMappedFiles, tuning);
    }

    public Options withMappedFiles() {
        return new Options(strict, ceiling, lookup, true, tuning);
    }

    public Options withTuning(Tuning other) {
        return new Options(strict, ceiling, lookup, trustsMappedFiles, other);
    }

    /** Whether the same code serves both. {@code MethodHandles.lookup()} makes a new object each time it is called. */
    boolean sharesCodeWith(Options other) {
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
