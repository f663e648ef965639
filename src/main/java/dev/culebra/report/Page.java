package dev.culebra.report;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Position;
import dev.culebra.ir.Printer;
import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import dev.culebra.ir.Value;
import dev.culebra.report.SourceView.Excerpt;
import dev.culebra.report.SourceView.Verdict;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * A page with a column for each stage, and a chart of the time that each pass took.
 *
 * <p>Passes renumber values but keep their {@link Position}s, so positions tie the columns together. Each place in the
 * source gets a number, and each line carries those of its position and of the calls that it was inlined through.
 * {@code page.js} lights up the lines that share one.
 */
public final class Page {
    /** A browser struggles with more than this in one column. */
    private static final int MAX_LINES = 5000;

    private static final Pattern VALUE_NAME = Pattern.compile("\\bv\\d+\\b");

    private final String title;
    private final String summary;
    private final StringBuilder columns = new StringBuilder();
    private final Map<String, Long> nanosByPass = new LinkedHashMap<>();
    private final Map<String, Integer> places = new HashMap<>();

    /** Starts a page. Both arguments are plain text. */
    public Page(String title, String summary) {
        this.title = title;
        this.summary = summary;
    }

    /** Adds a bar to the chart, or lengthens the bar of a pass that has run before. */
    public void addTime(String pass, long nanos) {
        nanosByPass.merge(pass, nanos, Long::sum);
    }

    /** Adds a column of text. */
    public void addListing(String name, List<Span> spans) {
        openColumn(name, true);
        columns.append("<pre>");
        for (Span span : spans.subList(0, Math.min(spans.size(), MAX_LINES))) {
            appendSpan("", span.origin(), escape(span.text()));
        }
        columns.append("</pre>");
        closeColumn(spans.size() > MAX_LINES);
    }

    /** Adds a column of source, unless none was found. A line of it lists the places that it covers. */
    public void addSource(SourceView source) {
        if (source.excerpts().isEmpty()) return;
        openColumn("source", true);
        int linesLeft = MAX_LINES;
        for (Excerpt excerpt : source.excerpts()) {
            columns.append("<table class=\"source\"><caption>").append(escape(excerpt.name));
            if (excerpt.text.isNewer()) columns.append(" has changed since it was compiled, so lines may have moved");
            columns.append("</caption>");
            BitSet shown = excerpt.shown;
            for (int line = shown.nextSetBit(0); line >= 0 && linesLeft-- > 0; line = shown.nextSetBit(line + 1)) {
                appendSourceLine(excerpt, line);
            }
            columns.append("</table>");
        }
        closeColumn(linesLeft < 0);
    }

    private void appendSourceLine(Excerpt excerpt, int line) {
        StringJoiner covered = new StringJoiner(" ", " data-covers=\"", "\"").setEmptyValue("");
        for (Position at : excerpt.positions.getOrDefault(line, List.of())) covered.add(numberOf(at));
        columns.append(excerpt.shown.get(line - 1) ? "<tr" : "<tr class=\"first\"")
                .append(covered);
        columns.append("><th>").append(line).append("</th><td>");
        columns.append(escape(excerpt.text.lines().get(line - 1))).append("</td><td>");
        for (Verdict verdict : excerpt.verdicts.getOrDefault(line, List.of())) {
            columns.append(verdict.isMiss() ? "<mark class=\"miss\">" : "<mark>");
            columns.append(escape(verdict.text())).append("</mark>");
        }
        columns.append("</td></tr>\n");
    }

    /** Adds a column of IR, with the control-flow graph of each function. A closed column opens at a click. */
    public void addProgram(String name, Program program, boolean isOpen) {
        openColumn(name, isOpen);
        int linesLeft = MAX_LINES;
        for (Function function : program.functions) {
            if (linesLeft > 0) linesLeft = appendFunction(function, function == program.entry(), linesLeft);
        }
        closeColumn(linesLeft <= 0);
    }

    private int appendFunction(Function function, boolean isOpen, int allowance) {
        columns.append("<details class=\"function\"")
                .append(isOpen ? " open" : "")
                .append("><summary>");
        columns.append(escape(function.name + " -> " + function.result)).append("</summary>");
        HotPath hot = new HotPath(function);
        columns.append(FlowGraph.draw(function, hot)).append("<pre>");
        int linesLeft = allowance;
        for (Block block : function.blocks()) {
            if (linesLeft-- <= 0) break;
            columns.append(hot.contains(block) ? "<div class=\"hot\">" : "<div>");
            String attributes =
                    " class=\"label\" data-block=\"" + block.id() + "\" title=\"" + hot.describe(block) + "\"";
            appendLine(attributes, block.position(), Printer.label(block));
            for (Value value : block.body()) {
                if (linesLeft-- > 0) appendLine("", value.position, "  " + Printer.instruction(value));
            }
            if (linesLeft-- > 0)
                appendLine("", block.terminator().position, "  " + Printer.instruction(block.terminator()));
            columns.append("</div>");
        }
        columns.append("</pre></details>");
        return linesLeft;
    }

    private void appendLine(String attributes, Position origin, String line) {
        appendSpan(attributes, origin, VALUE_NAME.matcher(escape(line)).replaceAll("<var>$0</var>") + "\n");
    }

    private void appendSpan(String attributes, Position origin, String markup) {
        StringJoiner chain = new StringJoiner(" ", " data-from=\"", "\"").setEmptyValue("");
        for (Position at = origin; at != null && !at.method().isEmpty(); at = at.caller()) {
            chain.add(numberOf(at));
        }
        columns.append("<span")
                .append(attributes)
                .append(chain)
                .append('>')
                .append(markup)
                .append("</span>");
    }

    private String numberOf(Position at) {
        String place = at.method() + ":" + at.line() + ":" + at.offset();
        return places.computeIfAbsent(place, _ -> places.size()).toString();
    }

    private void openColumn(String name, boolean isOpen) {
        columns.append(isOpen ? "<section>" : "<section class=\"closed\">");
        columns.append("<h2><button>").append(escape(name)).append("</button></h2><div class=\"stage\">");
    }

    private void closeColumn(boolean isCut) {
        if (isCut) columns.append("<p>Only the start is shown.</p>");
        columns.append("</div></section>\n");
    }

    private String chart() {
        long longest = nanosByPass.values().stream().reduce(1L, Math::max);
        StringBuilder bars = new StringBuilder();
        nanosByPass.forEach((pass, nanos) -> bars.append(String.format(
                Locale.ROOT,
                "<li><span>%s</span><span><i style=\"width:%.1f%%\"></i></span><span>%,d µs</span></li>",
                escape(pass),
                100.0 * nanos / longest,
                nanos / 1000)));
        return bars.toString();
    }

    public String html() {
        return """
                <!DOCTYPE html>
                <html lang="en">
                <head>
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <title>%1$s</title>
                <style>
                %2$s</style>
                </head>
                <body>
                <header>
                <div><h1>%1$s</h1><pre>%3$s</pre>
                <p>Click a value or a line to follow it through the stages, a block to find it, or a heading to fold its column.
                The hot path is marked in red.</p></div>
                <figure><figcaption>Time per pass</figcaption><ol class="chart">%4$s</ol></figure>
                </header>
                <main>
                %5$s</main>
                <script>
                %6$s</script>
                </body>
                </html>
                """.formatted(
                        escape(title), resource("page.css"), escape(summary), chart(), columns, resource("page.js"));
    }

    private static String resource(String name) {
        try (InputStream in = Objects.requireNonNull(Page.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Escapes text that goes between tags. No user's text goes into an attribute. */
    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
