package dev.culebra.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Isa;
import dev.culebra.Jit;
import java.util.Collections;
import java.util.function.LongBinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PageTest {
    @Test
    void tiesAnOperatorOfAFormulaToItsInstruction() {
        String page = Jit.explain(Formula.parse("a/b - a*b")).html();
        String place = placeOf(column(page, "source"), "/");
        assertEquals(place, placeOf(column(page, "ast"), "divide"));
        assertEquals(place, placeOf(column(page, "translate"), "= div"));
        assertEquals(place, placeOf(column(page, "assembly"), "vdivpd"));
        assertFalse(place.equals(placeOf(column(page, "assembly"), "vmulpd")));
    }

    @Test
    void tiesBytecodeToItsInstruction() {
        LongBinaryOperator f = Jit.wrap((a, b) -> a * b ^ b);
        String page = Jit.explain(f).html();
        assertEquals(placeOf(column(page, "bytecode"), "lmul"), placeOf(column(page, "assembly"), "imul"));
        assertEquals(placeOf(column(page, "bytecode"), "lxor"), placeOf(column(page, "translate"), "= xor"));
    }

    @Test
    void showsALambdasSourceAsTextWithEachLoopsVerdict() {
        int[] x = new int[100];
        float[] y = new float[100];
        String page = Jit.observe(() -> Jit.engine().strict().run(() -> {
                    for (int i = 0; i < x.length; i++) x[i] = x[i] < 3 ? 1 : 7; // </td><script>&amp;
                    for (int i = 1; i < y.length; i++) y[i] = y[i - 1] / 3;
                }))
                .getFirst()
                .html();
        String source = column(page, "source");
        String first = rowOf(source, "// &lt;/td&gt;&lt;script&gt;&amp;amp;");
        assertTrue(first.contains("<mark>This loop runs in"), first);
        assertTrue(rowOf(source, "y[i - 1] / 3").contains("<mark class=\"miss\">This loop stays scalar"), source);
        assertEquals(1, count(page, "<script>"));
        assertFalse(source.contains("class PageTest"));

        String division = placeOf(column(page, "bytecode"), "fdiv");
        assertTrue(rowOf(source, "y[i - 1] / 3").matches(".*data-covers=\"[^\"]*\\b" + division + "\\b.*"), source);
    }

    private static volatile int rate;

    @Test
    void showsWhereAKernelWasRefused() {
        LongBinaryOperator f = Jit.wrap((a, b) -> a * rate);
        String row = rowOf(column(Jit.explain(f).html(), "source"), "-&gt; a * rate");
        assertTrue(row.contains("cannot compile the volatile field"), row);
    }

    private static String rowOf(String source, String words) {
        return source.lines().filter(row -> row.contains(words)).findFirst().orElseThrow();
    }

    @Test
    void drawsEveryBlockAndEdge() {
        String graph = column(Jit.explain(Formula.parse("x + 1")).html(), "translate");
        assertEquals(4, count(graph, "<rect"));
        assertEquals(4, count(graph, "<path"));
        assertEquals(1, count(graph, "<path class=\"back\""));
    }

    @Test
    void marksTheHotPath() {
        String ir = column(Jit.explain(Formula.parse("x + 1")).html(), "translate");
        assertEquals(2, count(ir, "<div class=\"hot\">"));
        assertEquals(2, count(ir, "<g class=\"loop hot\""));
        assertTrue(ir.indexOf("<div class=\"hot\">") > ir.indexOf("b0:"), ir);
    }

    @Test
    void chartsEachPass() {
        String page = Jit.explain(Formula.parse("x + 1")).html();
        assertTrue(page.contains("<li><span>vectorize</span>"));
        assertEquals(1, count(page, "width:100.0%"));
    }

    @Test
    void keepsUsersTextAsText() {
        String page = Jit.explain(Formula.parse("`</title><img src=x>&lt;$1%s` + 1 # </pre><script>"))
                .html();
        assertFalse(page.contains("<img"));
        assertEquals(1, count(page, "<script>"));
        assertTrue(page.contains("&lt;/title&gt;&lt;img src=x&gt;&amp;lt;$1%s"));
    }

    @Test
    void showsWhatThereIsOfAKernelThatRunsAsJava() {
        String page = Jit.explain(Jit.engine().isa(Isa.JAVA).formula("x + 1")).html();
        assertTrue(page.contains("runs as Java"));
        assertTrue(column(page, "ast").contains("add"));
    }

    @Test
    void cutsALongColumnShort() {
        String text = String.join("+", Collections.nCopies(50_000, "x"));
        String page = Jit.explain(Jit.engine().isa(Isa.JAVA).formula(text)).html();
        assertTrue(column(page, "tokens").contains("Only the start is shown."));
        assertTrue(page.length() < 2_000_000, page.length() + " characters");
    }

    private static String column(String page, String name) {
        int start = page.indexOf("<button>" + name + "</button>");
        return page.substring(start, page.indexOf("</section>", start));
    }

    /** The innermost place of the first line that has the words. */
    private static String placeOf(String column, String words) {
        String line = "data-from=\"(\\d+)[^\"]*\">(?:[^<]|</?var>)*" + Pattern.quote(words);
        Matcher found = Pattern.compile(line, Pattern.CASE_INSENSITIVE).matcher(column);
        assertTrue(found.find(), words + " in " + column);
        return found.group(1);
    }

    private static long count(String text, String part) {
        return Pattern.compile(Pattern.quote(part)).matcher(text).results().count();
    }
}
