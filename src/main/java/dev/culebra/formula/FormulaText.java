package dev.culebra.formula;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A formula's text and how to read it, with lines and columns as an editor counts them: from 1, in code points. */
public final class FormulaText {
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    /** An excerpt shows this many code points on each side of its caret. */
    private static final int CONTEXT = 50;

    public final String text;

    /** The text is read by the rules of this version. */
    public final LanguageVersion version;

    /** These are the only variables that it may use. If this is null, they are taken from the text. */
    public final @Nullable List<String> declared;

    private final Map<String, Integer> declaredIndices;

    /** This is made when a place is first asked for. A race only makes it twice. */
    private volatile int @Nullable [] lineStarts;

    /** Throws an {@link IllegalArgumentException} if a variable is declared twice. */
    public FormulaText(String text, LanguageVersion version, @Nullable List<String> declared) {
        this.text = text;
        this.version = version;
        this.declared = declared;
        declaredIndices = declared == null ? Map.of() : new HashMap<>();
        for (String name : declaredNames()) {
            if (declaredIndices.put(name, declaredIndices.size()) == null) continue;
            throw new IllegalArgumentException("the variable '" + name + "' is declared twice");
        }
    }

    List<String> declaredNames() {
        return declared == null ? List.of() : declared;
    }

    boolean isDeclared(String name) {
        return declaredIndices.containsKey(name);
    }

    /** Returns a name's place among the declared variables, or null if it is none of them. */
    @Nullable
    Integer indexOf(String name) {
        return declaredIndices.get(name);
    }

    private int[] lineStarts() {
        int[] known = lineStarts;
        if (known != null) return known;
        int[] starts = {!text.isEmpty() && text.charAt(0) == BYTE_ORDER_MARK ? 1 : 0};
        int lines = 1;
        for (int at = 0; at < text.length(); at++) {
            if (!isLineBreak(text.charAt(at)) || text.startsWith("\r\n", at)) continue;
            if (lines == starts.length) starts = Arrays.copyOf(starts, 2 * lines);
            starts[lines++] = at + 1;
        }
        known = Arrays.copyOf(starts, lines);
        lineStarts = known;
        return known;
    }

    /** Returns the name of the formula in reports and logs, which is its start on one line. */
    public String title() {
        return "formula " + Mistake.quote(text);
    }

    static boolean isLineBreak(int c) {
        return c == '\n' || c == '\r' || c == '\u0085' || c == '\u2028' || c == '\u2029';
    }

    public int line(int offset) {
        int found = Arrays.binarySearch(lineStarts(), offset);
        return found >= 0 ? found + 1 : Math.max(1, -found - 1);
    }

    public int column(int offset) {
        return 1 + text.codePointCount(lineStart(offset), offset);
    }

    private int lineStart(int offset) {
        return Math.min(offset, lineStarts()[line(offset) - 1]);
    }

    /** Returns two indented lines: the text around a place, and a caret under it. */
    public String excerpt(int offset) {
        int start = lineStart(offset);
        int from = offset;
        for (int n = 0; n < CONTEXT && from > start; n++) from = text.offsetByCodePoints(from, -1);
        int to = offset;
        for (int n = 0; n < CONTEXT && !endsLine(to); n++) to = text.offsetByCodePoints(to, 1);
        String before = (from > start ? "  ..." : "  ") + printable(text.substring(from, offset));
        String after = printable(text.substring(offset, to)) + (endsLine(to) ? "" : "...");
        return before + after + "\n"
                + " ".repeat(before.codePoints().map(FormulaText::cells).sum()) + "^";
    }

    private boolean endsLine(int offset) {
        return offset == text.length() || isLineBreak(text.charAt(offset));
    }

    /** Keeps a terminal's control sequences, and whatever else would move the caret, out of a message. */
    static String printable(String text) {
        StringBuilder shown = new StringBuilder(text);
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (Character.isISOControl(c) || isLineBreak(c) || Character.getType(c) == Character.FORMAT) {
                shown.setCharAt(at, ' ');
            }
        }
        return shown.toString();
    }

    /** Returns how many cells of a terminal a character takes. */
    private static int cells(int c) {
        if (Character.getType(c) == Character.NON_SPACING_MARK) return 0;
        return switch (Character.UnicodeScript.of(c)) {
            case HAN, HIRAGANA, KATAKANA, HANGUL -> 2;
            default -> 1;
        };
    }
}
