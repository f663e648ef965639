package dev.culebra.formula;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives each name one spelling. An accented letter can be one code point or two, which look the same and come from
 * different keyboards and files. A declared spelling wins, and after that the first in the text.
 */
final class Names {
    private final FormulaText source;

    /** This has the spelling for each composed form. Most texts are ASCII, and never need it. */
    private @Nullable Map<String, String> spellings;

    Names(FormulaText source) {
        this.source = source;
    }

    String spellingOf(String name) {
        String known = isSettled(name) ? null : spellings().putIfAbsent(composed(name), name);
        return known != null ? known : name;
    }

    /** Does the same for text that may turn out to be no name, and so does not remember it. */
    String declaredSpellingOf(String name) {
        return isSettled(name) ? name : spellings().getOrDefault(composed(name), name);
    }

    private boolean isSettled(String name) {
        return isAscii(name) || !source.version.joinsNormalForms() || source.isDeclared(name);
    }

    private Map<String, String> spellings() {
        if (spellings == null) {
            spellings = new HashMap<>();
            for (String declared : source.declaredNames()) spellings.putIfAbsent(composed(declared), declared);
        }
        return spellings;
    }

    /** Returns the key that is the same name in another normal form, or null if there is none. */
    static @Nullable String otherFormAmong(String name, Iterable<String> keys) {
        if (isAscii(name)) return null;
        String wanted = composed(name);
        for (String key : keys) if (key != null && composed(key).equals(wanted)) return key;
        return null;
    }

    /** Returns the name that differs from this one only in letter case, or null if there is none. */
    static @Nullable String otherCaseAmong(String name, Iterable<String> names) {
        for (String other : names) if (name.equalsIgnoreCase(other)) return other;
        return null;
    }

    /** Tells whether a name can be written without backquotes. */
    static boolean isPlain(String name) {
        try {
            List<Token> tokens = Lexer.tokens(new FormulaText(name, LanguageVersion.CURRENT, List.of(name)));
            return tokens.getFirst().kind() == Token.Kind.NAME
                    && tokens.getFirst().text().equals(name);
        } catch (Mistake mistake) {
            return false;
        }
    }

    private static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    private static boolean isAscii(String name) {
        for (int at = 0; at < name.length(); at++) if (name.charAt(at) > 0x7F) return false;
        return true;
    }
}
