import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits a script into tokens. */
final class Lexer {
    enum Kind {
        NUMBER,
        NAME,
        /** A keyword or a sign. */
        SYMBOL,
        END
    }

    record Token(Kind kind, String text, int line) {}

    private static final Set<String> KEYWORDS = Set.of("fun", "var", "if", "else", "while", "return");

    private static final Pattern TOKEN = Pattern.compile("(?<newline>\\R)|[\\h\\uFEFF]+|#.*"
            + "|(?<number>(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?)"
            + "|(?<name>[\\p{L}_][\\p{L}\\d_]*)"
            + "|(?<sign>[<>=!]=?|&&|\\|\\||[-+*/%(){},;])");

    private Lexer() {}

    static List<Token> tokens(String text) {
        List<Token> tokens = new ArrayList<>();
        Matcher match = TOKEN.matcher(text);
        int line = 1;
        for (int at = 0; at < text.length(); at = match.end()) {
            if (!match.region(at, text.length()).lookingAt()) {
                throw new ScriptException(line, "unexpected '" + Character.toString(text.codePointAt(at)) + "'");
            }
            String word = match.group();
            if (match.group("newline") != null) line++;
            else if (match.group("number") != null) tokens.add(new Token(Kind.NUMBER, word, line));
            else if (match.group("sign") != null || KEYWORDS.contains(word))
                tokens.add(new Token(Kind.SYMBOL, word, line));
            else if (match.group("name") != null) tokens.add(new Token(Kind.NAME, word, line));
        }
        tokens.add(new Token(Kind.END, "the end", line));
        return tokens;
    }
}
