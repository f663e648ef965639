package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Apply;
import dev.culebra.formula.Syntax.Chain;
import dev.culebra.formula.Syntax.Definition;
import dev.culebra.formula.Syntax.Expression;
import dev.culebra.formula.Syntax.Link;
import dev.culebra.ir.Position;
import dev.culebra.ir.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Shows the stages of a formula that come before the IR. */
public final class Listings {
    /** Deeper levels of a tree are indented no further, which keeps the listing linear in size. */
    private static final int MAX_INDENT = 40;

    private final FormulaText source;
    private final List<Span> spans = new ArrayList<>();

    private Listings(FormulaText source) {
        this.source = source;
    }

    /** Lists the text itself, cut at its tokens. */
    public static List<Span> text(FormulaText source) {
        Listings listing = new Listings(source);
        int shown = 0;
        for (Token token : Lexer.tokens(source)) {
            if (token.kind() == Token.Kind.NEWLINE || token.kind() == Token.Kind.END) continue;
            if (shown < token.start())
                listing.spans.add(new Span(source.text.substring(shown, token.start()), Position.NONE));
            listing.add(source.text.substring(token.start(), token.end()), token);
            shown = token.end();
        }
        listing.spans.add(new Span(source.text.substring(shown), Position.NONE));
        return listing.spans;
    }

    /** Lists each token on a line, with its place, its kind and its text. */
    public static List<Span> tokens(FormulaText source) {
        Listings listing = new Listings(source);
        for (Token token : Lexer.tokens(source)) {
            String place = source.line(token.start()) + ":" + source.column(token.start());
            String text = FormulaText.printable(token.text());
            String line = String.format("%-6s %-8s %s", place, lowerCase(token.kind()), text);
            listing.add(line.stripTrailing() + "\n", token);
        }
        return listing.spans;
    }

    /** Lists each node of the syntax tree on a line, with its operands indented below it. */
    public static List<Span> tree(FormulaText source) {
        Listings listing = new Listings(source);
        Syntax syntax = FormulaParser.parse(source);
        for (Definition definition : syntax.definitions()) {
            String parameters =
                    definition.parameters().stream().map(Token::text).collect(Collectors.joining(", ", "(", ")"));
            String head = definition.name().text() + (definition.isFunction() ? parameters : "");
            listing.node(0, "define " + head, definition.name());
            listing.subtree(1, definition.body());
        }
        listing.subtree(0, syntax.result());
        return listing.spans;
    }

    private void subtree(int depth, Expression expression) {
        Token token = expression.token();
        switch (expression) {
            case Syntax.Numeral _, Syntax.Name _ -> node(depth, token.text(), token);
            case Application call -> branch(depth, "call " + token.text(), token, call.arguments());
            case Apply apply -> branch(depth, lowerCase(apply.operation()), token, apply.operands());
            case Syntax.Predicate test -> {
                branch(depth, token.text().toLowerCase(Locale.ROOT), token, List.of(test.subject()));
                for (Expression value : test.values()) subtree(depth + 1, value);
            }
            case Syntax.Choices choices -> {
                if (choices.subject() != null) branch(depth, "case", token, List.of(choices.subject()));
                int level = choices.subject() == null ? depth : depth + 1;
                for (Syntax.When when : choices.cases()) {
                    branch(level++, "if", when.token(), List.of(when.condition(), when.value()));
                }
                if (choices.otherwise() != null) subtree(level, choices.otherwise());
            }
            case Chain chain -> {
                // A chain is shown as the binary operators that it stands for, the last outermost.
                int level = depth;
                for (Link link : chain.links().reversed()) node(level++, lowerCase(link.operation()), link.token());
                subtree(level, chain.first());
                for (Link link : chain.links()) subtree(level--, link.operand());
            }
        }
    }

    private void branch(int depth, String label, Token token, List<Expression> children) {
        node(depth, label, token);
        for (Expression child : children) subtree(depth + 1, child);
    }

    private void node(int depth, String label, Token token) {
        add("  ".repeat(Math.min(depth, MAX_INDENT)) + FormulaText.printable(label) + "\n", token);
    }

    private void add(String text, Token token) {
        spans.add(new Span(text, RowEmitter.position(source, token.start())));
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
