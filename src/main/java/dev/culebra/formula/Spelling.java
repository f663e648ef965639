package dev.culebra.formula;

import java.util.Arrays;
import java.util.Locale;

/** Finds the name that a misspelt one was probably meant to be. */
final class Spelling {
    /** Longer names are not compared, as that takes quadratic time. */
    private static final int MAX_LENGTH = 64;

    private Spelling() {}

    /** Returns the end of a message, such as {@code "; did you mean 'price'?"}, or nothing if no name is near. */
    static String suggestion(String wrong, Iterable<?> names) {
        if (wrong.length() > MAX_LENGTH) return "";
        String folded = wrong.toLowerCase(Locale.ROOT);
        String best = null;
        int least = Math.min(wrong.length() - 1, wrong.length() > 5 ? 2 : 1);
        for (Object candidate : names) {
            if (!(candidate instanceof String name) || name.equals(wrong) || name.length() > MAX_LENGTH) continue;
            // Names that differ in a number, as x1 and x2 do, are other columns.
            if (!digitsOf(name).equals(digitsOf(wrong))) continue;
            int distance = distance(folded, name.strip().toLowerCase(Locale.ROOT));
            if (distance < least || (distance == least && (best == null || name.compareTo(best) < 0))) {
                best = name;
                least = distance;
            }
        }
        return best == null ? "" : "; did you mean " + Mistake.quote(best) + "?";
    }

    /**
     * Does the same, but only for two letters that are swapped or one that is doubled or not. Any other near name may be
     * a function of its own, as {@code sinc} is beside {@code sin}.
     */
    static String slip(String wrong, Iterable<String> names) {
        for (String name : names) {
            if (wrong.length() > name.length() + 1 || distance(wrong, name) != 1) continue;
            char[] letters = wrong.toCharArray();
            char[] others = name.toCharArray();
            Arrays.sort(letters);
            Arrays.sort(others);
            boolean isSlip = Arrays.equals(letters, others) || undoubled(wrong).equals(undoubled(name));
            if (isSlip) return "; did you mean " + Mistake.quote(name) + "?";
        }
        return "";
    }

    private static String digitsOf(String name) {
        return name.replaceAll("\\D", "");
    }

    private static String undoubled(String name) {
        return name.replaceAll("([a-z])\\1", "$1");
    }

    /** Returns how many characters must be inserted, dropped, changed, or swapped with a neighbour. */
    private static int distance(String a, String b) {
        int[][] edits = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int changed = edits[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                edits[i][j] = Math.min(changed, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    edits[i][j] = Math.min(edits[i][j], 1 + edits[i - 2][j - 2]);
                }
            }
        }
        return edits[a.length()][b.length()];
    }
}
