package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.FormulaException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Where mistakes are reported, and in what words. */
class MistakesTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            "" => 1 => is empty
            q12 => 1 => unknown variable 'q12'
            2 * prise => 5 => did you mean 'price'?
            PRICE => 1 => did you mean 'price'?
            sqrt + 1 => 1 => put its arguments in brackets
            sqtr(x) => 1 => did you mean 'sqrt'?
            x(q + 1) => 1 => to multiply, write '*'
            2x => 2 => to multiply, write '*'
            2e => 2 => found 'e'
            (x)(q) => 4 => to multiply, write '*'
            price 3 + 1 => 7 => found '3'
            net price => 5 => goes in backquotes
            3 > 2 > 1 => 7 => 'and'
            x == q < 1 => 8 => 'and'
            1,5 * x => 2 => decimal comma
            (1,5) * x => 3 => decimal comma
            sqrt(1,5) => 1 => decimal comma
            max(x, 1,000) => 9 => thousands separator
            1 000 * x => 3 => thousands separator
            1_000 * x => 2 => thousands separator
            sin x => 5 => put its arguments in brackets
            max(x; 1) => 6 => separated by ','
            price * 5% - 1 => 10 => for a percentage write 5/100
            price * 5% => 10 => for a percentage write 5/100
            a = b = 1; a => 7 => write '=='
            x & q => 3 => write 'and'
            x² => 2 => write a power with '^'
            t.x => 2 => must be declared
            x + => 4 => found the end of the formula
            2 * (x + 1 => 5 => never closed
            x + 1) => 6 => no '(' for it to close
            x ? 1 => 6 => ':'
            `x => 1 => never closed
            `` => 1 => no name
            1e999 => 1 => too large
            atan2(x) => 1 => takes 2 arguments, not 1
            min() => 1 => at least 1
            f(a) = a; f(1, 2) => 11 => takes 1 argument, not 2
            f(a) = f(a); 1 => 8 => neither itself nor a later one
            f(a, a) = a; 1 => 6 => defined twice
            f(a) = nope; 1 => 8 => unknown variable 'nope'
            t = 1; t = 2; t => 8 => defined twice
            t = u; u = 2; t => 5 => used before it is defined
            x = 1; x => 1 => is a variable
            y = 2*x => 8 => has no result
            x; q => 4 => after the result
            `𝛼` + $ => 7 => unexpected character '$'
            """)
    void pointsAtTheMistake(String text, int column, String words) {
        FormulaException e = assertThrows(FormulaException.class, () -> Formula.parse(text, "x", "q", "price"));
        assertTrue(e.getMessage().contains(words), e.getMessage());
        assertEquals(1, e.line());
        assertEquals(column, e.column(), e.getMessage());
    }

    @Test
    void showsTheLineWithACaret() {
        FormulaException e = mistake("\uFEFFd = 1\r\n\r\n\td + * 2\r\n");
        assertEquals("""
                line 3, column 6: expected a number, a name or '(' but found '*'
                   d + * 2
                       ^""", e.getMessage());
        assertEquals(3, mistake("\uFEFF1 2").column());
    }

    @Test
    void keepsMessagesShortAndFreeOfControlCharacters() {
        String message =
                mistake("x + ".repeat(5000) + "\u001b[2J" + " + x".repeat(5000)).getMessage();
        assertTrue(message.length() < 300, message);
        assertTrue(message.contains("U+001B"), message);
        assertFalse(message.contains("\u001b"));
    }

    @Test
    void refusesANameWithTwoMeanings() {
        assertTrue(mistake("t = u + 1; u = 2; t").getMessage().contains("column 5: 'u' is used before"));
        assertTrue(mistake("e + `e`").getMessage().contains("a constant earlier"));
        assertTrue(mistake("d = b*b\n - 4*a*c\nsqrt(d)").getMessage().contains("put '-' at the end of its line"));
        assertThrows(IllegalArgumentException.class, () -> Formula.parse("x", "x", "x"));
    }

    @Test
    void refusesWhatPassesALimit() {
        assertTrue(
                mistake(" ".repeat(FormulaLimits.LENGTH) + "1").getMessage().contains("limit of 1000000 characters"));
        for (String opener : new String[] {"(", "-", "not ", "2^", "sin(", "1?"}) {
            assertTrue(mistake(opener.repeat(100_000) + "1").getMessage().contains("limit of 500 levels"), opener);
        }
        assertTrue(mistake("1?1:".repeat(100_000) + "1").getMessage().contains("limit of 200000 operations"));
        assertTrue(mistake("sum(x)+".repeat(1001) + "1").getMessage().contains("limit of 1000 aggregates"));
        StringBuilder doubling = new StringBuilder("f0(x) = x + 1\n");
        for (int k = 1; k <= 100; k++) doubling.append("f%d(x) = f%d(f%<d(x))\n".formatted(k, k - 1));
        assertTrue(mistake(doubling + "f100(1)").getMessage().contains("limit of 200000 operations"));
    }

    @Test
    void takesTheDeepestFormulaOnASmallStack() throws Exception {
        String text = "abs(".repeat(FormulaLimits.NESTING) + "x" + ")".repeat(FormulaLimits.NESTING);
        FutureTask<Double> task =
                new FutureTask<>(() -> Modes.BEST.formula(text).evaluate(-2));
        new Thread(null, task, "small", 512 << 10).start();
        assertEquals(2, task.get());
    }

    private static FormulaException mistake(String text) {
        return assertThrows(FormulaException.class, () -> Formula.parse(text));
    }
}
