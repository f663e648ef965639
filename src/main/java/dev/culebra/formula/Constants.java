package dev.culebra.formula;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The names that stand for numbers. */
final class Constants {
    private Constants() {}

    /** Returns the value of {@code pi}, of {@code e} or of any constant behind a prefix, and else null. */
    static @Nullable Double ofMathematics(Token name) {
        String bare = Prefix.strip(name);
        boolean hasPrefix = name.kind() == Token.Kind.PREFIXED_NAME;
        if (name.kind() == Token.Kind.QUOTED_NAME) return null;
        if (isPi(bare)) return Math.PI;
        if (bare.equals("e") || (hasPrefix && bare.equals("E"))) return Math.E;
        if (!hasPrefix) return null;
        return switch (bare) {
            case "tau", "TAU" -> Double.valueOf(Math.TAU);
            case "POSITIVE_INFINITY" -> Double.valueOf(Double.POSITIVE_INFINITY);
            case "NEGATIVE_INFINITY" -> Double.valueOf(Double.NEGATIVE_INFINITY);
            default -> ofWord(bare);
        };
    }

    static boolean isPi(String name) {
        return name.equals("pi") || name.equals("PI") || name.equals("Pi") || name.equals("π");
    }

    /** Returns the value of a word in any letter case, or null. Unlike {@code pi}, each may also name a column. */
    static @Nullable Double ofWord(String word) {
        if (word.length() < "nan".length()) return null;
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true" -> 1.0;
            case "false" -> 0.0;
            case "nan", "null" -> Double.NaN;
            case "inf", "infinity" -> Double.POSITIVE_INFINITY;
            default -> null;
        };
    }

    static boolean isMissing(String word) {
        return word.equalsIgnoreCase("nan") || word.equalsIgnoreCase("null");
    }

    static boolean isTruth(String word) {
        return word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false");
    }
}
