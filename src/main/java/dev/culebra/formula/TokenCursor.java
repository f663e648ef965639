package dev.culebra.formula;

import dev.culebra.formula.Token.Kind;
import java.util.List;

/** The parser's place among the tokens. It steps over a line break unless it is asked about one. */
final class TokenCursor {
    final List<Token> tokens;

    private int next;

    /** This is the next token that is not a line break. */
    private Token ahead;

    TokenCursor(List<Token> tokens) {
        this.tokens = tokens;
        ahead = tokens.getFirst();
    }

    /** Returns the index of the next token, which may be a line break. */
    int next() {
        return next;
    }

    void moveTo(int index) {
        next = index;
        ahead = tokens.get(index);
        if (ahead.kind() == Kind.NEWLINE) ahead = tokens.get(index + 1);
    }

    /** Returns the index of the next token that is not a line break. */
    int ahead() {
        return skipBreak(next);
    }

    private int skipBreak(int index) {
        return kindAt(index) == Kind.NEWLINE ? index + 1 : index;
    }

    Kind kindAt(int index) {
        return tokens.get(index).kind();
    }

    boolean isAtLineBreak() {
        return kindAt(next) == Kind.NEWLINE;
    }

    Token peek() {
        return ahead;
    }

    /** Returns the token after the next, which must not be the end. */
    Token peekSecond() {
        return tokens.get(skipBreak(ahead() + 1));
    }

    Token take() {
        Token taken = ahead;
        moveTo(ahead() + 1);
        return taken;
    }

    boolean accept(Kind kind) {
        boolean found = peek().kind() == kind;
        if (found) take();
        return found;
    }

    boolean acceptWord(String word) {
        boolean found = peek().isWord(word);
        if (found) take();
        return found;
    }

    /** Steps over semicolons and line breaks, and tells whether there were any. */
    boolean skipSeparators() {
        int from = next;
        while (kindAt(next) == Kind.SEMICOLON || kindAt(next) == Kind.NEWLINE) moveTo(next + 1);
        return next > from;
    }

    /** Tells whether the next token is a comma with digits on both sides. */
    boolean isCommaInNumber() {
        if (next == 0 || kindAt(next) != Kind.COMMA) return false;
        Token before = tokens.get(next - 1);
        Token comma = tokens.get(next);
        Token after = tokens.get(next + 1);
        return before.kind() == Kind.NUMBER
                && after.kind() == Kind.NUMBER
                && before.touches(comma)
                && comma.touches(after);
    }
}
