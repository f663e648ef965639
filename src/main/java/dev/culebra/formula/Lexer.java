package dev.culebra.formula;

import dev.culebra.formula.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Splits text into tokens. It takes text as people paste it, with typographic signs and any kind of space. */
final class Lexer {
    /** A declared name is looked for up to this many dots on. */
    private static final int MAX_DOTS = 16;

    /** Most tokens are one ASCII character, and share its string. */
    private static final String[] SIGNS = new String[128];

    static {
        for (char c = 0; c < SIGNS.length; c++) SIGNS[c] = String.valueOf(c);
    }

    private final FormulaText source;
    private final String text;
    private final Names names;
    private final List<Token> tokens = new ArrayList<>(96);
    private int at;

    private Lexer(FormulaText source) {
        this.source = source;
        this.text = source.text;
        this.names = new Names(source);
    }

    /** Returns the tokens of a text. The last is {@code END}, placed just after the one before it. */
    static List<Token> tokens(FormulaText source) {
        String text = source.text;
        if (text.length() > FormulaLimits.LENGTH) {
            throw new Mistake(
                    FormulaLimits.LENGTH,
                    "the formula is longer than the limit of " + FormulaLimits.LENGTH + " characters");
        }
        Lexer lexer = new Lexer(source);
        while (lexer.at < text.length()) lexer.scan();
        List<Token> tokens = lexer.tokens;
        if (!tokens.isEmpty() && tokens.getLast().kind() == Kind.NEWLINE) tokens.removeLast();
        int end = tokens.isEmpty() ? 0 : tokens.getLast().end();
        tokens.add(new Token(Kind.END, "", end, end));
        return tokens;
    }

    private void scan() {
        int c = text.codePointAt(at);
        // Asking Unicode about every blank and sign would take most of the time.
        if (c == ' ') at++;
        else if ((c >= '%' && c <= '-') || c == '/') symbol();
        else if (FormulaText.isLineBreak(c)) lineBreak();
        else if (isSpace(c)) at += Character.charCount(c);
        else if (c == '#') comment();
        else if (isDigit(c) || (c == '.' && isDigit(charAt(at + 1)))) number();
        else if (c == '_' || Character.isUnicodeIdentifierStart(c)) name();
        else if (c == '`') quotedName();
        else symbol();
    }

    private void lineBreak() {
        if (!tokens.isEmpty() && tokens.getLast().kind() != Kind.NEWLINE) {
            tokens.add(new Token(Kind.NEWLINE, "", at, at + 1));
        }
        at++;
    }

    private void comment() {
        while (at < text.length() && !FormulaText.isLineBreak(text.charAt(at))) at++;
    }

    private void number() {
        int end = afterDigits(at);
        if (charAt(end) == '.') end = afterDigits(end + 1);
        if (charAt(end) == 'e' || charAt(end) == 'E') {
            char sign = plain(charAt(end + 1));
            int exponent = sign == '+' || sign == '-' ? end + 2 : end + 1;
            if (isDigit(charAt(exponent))) end = afterDigits(exponent);
        }
        char[] digits = new char[end - at];
        for (int k = 0; k < digits.length; k++) digits[k] = plain(text.charAt(at + k));
        add(Kind.NUMBER, new String(digits), end);
    }

    private int afterDigits(int from) {
        int end = from;
        while (isDigit(charAt(end))) end++;
        return end;
    }

    private void name() {
        int end = afterName(at);
        if (charAt(end) == '.' && dottedName(end)) return;
        String name = spelling(end);
        add(name.length() == 1 ? Kind.NAME : kindOf(name), names.spellingOf(name), end);
    }

    private static Kind kindOf(String word) {
        if (word.equalsIgnoreCase("and")) return Kind.AND;
        if (word.equalsIgnoreCase("or")) return Kind.OR;
        return word.equalsIgnoreCase("not") ? Kind.NOT : Kind.NAME;
    }

    /** Takes the longest declared name that goes on after a dot, or else a library's prefix with its name. */
    private boolean dottedName(int firstDot) {
        int longest = 0;
        int end = firstDot;
        for (int dots = 0; dots < MAX_DOTS && charAt(end) == '.'; dots++) {
            end = afterName(end + 1);
            if (source.isDeclared(names.declaredSpellingOf(text.substring(at, end)))) longest = end;
        }
        if (longest > 0) {
            add(Kind.NAME, names.spellingOf(text.substring(at, longest)), longest);
            return true;
        }
        if (Prefix.named(text.substring(at, firstDot)) == null || !Character.isLetter(charAt(firstDot + 1)))
            return false;
        add(Kind.PREFIXED_NAME, afterName(firstDot + 1) - at);
        return true;
    }

    private int afterName(int from) {
        int end = from;
        while (end < text.length() && continuesName(text.codePointAt(end)))
            end += Character.charCount(text.codePointAt(end));
        return end;
    }

    private static boolean continuesName(int c) {
        if (c < 0x80) return isDigit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
        if (c >= '₀' && c <= '₉') return true;
        return Character.isUnicodeIdentifierPart(c) && !Character.isIdentifierIgnorable(c) && c != '·';
    }

    /** Two backquotes in a row stand for one, so that any column can be named. */
    private void quotedName() {
        StringBuilder name = new StringBuilder();
        int end = at + 1;
        while (charAt(end) != '`' || charAt(end + 1) == '`') {
            if (end == text.length() || FormulaText.isLineBreak(text.charAt(end))) {
                throw new Mistake(at, "this backquote is never closed");
            }
            name.append(text.charAt(end));
            end += text.charAt(end) == '`' ? 2 : 1;
        }
        if (name.isEmpty()) throw new Mistake(at, "there is no name between these backquotes");
        add(Kind.QUOTED_NAME, names.spellingOf(name.toString()), end + 1);
    }

    private void symbol() {
        char next = charAt(at + 1);
        switch (plain(text.charAt(at))) {
            case '+' -> add(Kind.PLUS, 1);
            case '-' -> add(Kind.MINUS, 1);
            case '*' -> oneOrTwo(Kind.TIMES, '*', Kind.POWER);
            case '/' -> add(Kind.DIVIDE, 1);
            case '%' -> add(Kind.PERCENT, 1);
            case '^' -> add(Kind.POWER, 1);
            case '=' -> {
                // This is the decomposed form of the sign for "not equal".
                if (next == '\u0338') add(Kind.NOT_EQUAL, 2);
                else oneOrTwo(Kind.DEFINE, '=', Kind.EQUAL);
            }
            case '!' -> oneOrTwo(Kind.BANG, '=', Kind.NOT_EQUAL);
            case '>' -> oneOrTwo(Kind.GREATER, '=', Kind.GREATER_OR_EQUAL);
            case '<' -> {
                if (next == '>') add(Kind.NOT_EQUAL, 2);
                else oneOrTwo(Kind.LESS, '=', Kind.LESS_OR_EQUAL);
            }
            case '≠' -> add(Kind.NOT_EQUAL, 1);
            case '≤' -> add(Kind.LESS_OR_EQUAL, 1);
            case '≥' -> add(Kind.GREATER_OR_EQUAL, 1);
            case '&' -> oneOrTwo(Kind.AMPERSAND, '&', Kind.AND);
            case '|' -> oneOrTwo(Kind.BAR, '|', Kind.OR);
            case '~' -> add(Kind.TILDE, 1);
            case '?' -> add(Kind.QUESTION, 1);
            case ':' -> add(Kind.COLON, 1);
            case '(' -> add(Kind.OPEN, 1);
            case ')' -> add(Kind.CLOSE, 1);
            case ',' -> add(Kind.COMMA, 1);
            case ';' -> add(Kind.SEMICOLON, 1);
            default -> throw unexpectedCharacter();
        }
    }

    private void oneOrTwo(Kind alone, char second, Kind together) {
        if (charAt(at + 1) == second) add(together, 2);
        else add(alone, 1);
    }

    private Mistake unexpectedCharacter() {
        int c = text.codePointAt(at);
        String advice = switch (c) {
            case '[', ']', '{', '}' -> "; group with round brackets, and put a name in backquotes";
            case '"', '\'', '‘', '’', '“', '”' -> "; a name with spaces or signs goes in backquotes";
            case '.' -> "; a name with a dot must be declared, or go in backquotes";
            case '²', '³' -> "; write a power with '^'";
            case '√' -> "; write sqrt(x)";
            default -> "";
        };
        if (at > 0 && isDigit(text.charAt(at - 1)) && isDigit(charAt(at + 1)) && (c == '\'' || c == '’')) {
            advice = "; " + Hints.DECIMAL_COMMA;
        }
        String code = c > ' ' && c <= '~' ? "" : String.format(Locale.ROOT, " (U+%04X)", c);
        return new Mistake(at, "unexpected character " + Mistake.quote(Character.toString(c)) + code + advice);
    }

    private void add(Kind kind, int length) {
        add(kind, spelling(at + length), at + length);
    }

    private String spelling(int end) {
        char first = text.charAt(at);
        return end == at + 1 && first < SIGNS.length ? SIGNS[first] : text.substring(at, end);
    }

    private void add(Kind kind, String spelling, int end) {
        tokens.add(new Token(kind, spelling, at, end));
        at = end;
    }

    private char charAt(int index) {
        return index < text.length() ? text.charAt(index) : '\0';
    }

    /** Returns the ASCII sign that a typographic one stands for. */
    private static char plain(char c) {
        return switch (c) {
            case '−', '–', '‐', '‑' -> '-';
            case '×', '·', '⋅', '∗' -> '*';
            case '÷', '∕' -> '/';
            default -> c;
        };
    }

    /** No-break spaces count as spaces, and so do the byte-order mark and other marks that cannot be seen. */
    private static boolean isSpace(int c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || Character.getType(c) == Character.FORMAT;
    }

    private static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }
}
