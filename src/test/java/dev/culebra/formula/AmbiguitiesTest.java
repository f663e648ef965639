package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.FormulaException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Spellings that people use for something else are refused, and their clear neighbours keep their values. */
class AmbiguitiesTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            a * b% + 1 => 6 => for a percentage write b/100
            a * b%+1 => 6 => write b/100
            a * b % + 1 => 7 => write b/100
            a * 15 % - b => 8 => write 15/100
            a% -b => 2 => write a/100
            a%-b => 2 => write a/100
            a+15%-b => 5 => write 15/100
            a-b%-5 => 4 => write b/100
            a %% b => 4 => but found
            a*15%-b => 5 => write 15/100
            (a + b)% - 1 => 8 => divide by 100 in brackets
            15% * a => 3 => write 15/100
            15% a => 3 => for a remainder put a space before
            a * b% => 6 => write b/100
            a / 5% + 1 => 6 => write (5/100)
            a ^ -b% + 1 => 7 => write (b/100)
            5%^2 => 2 => write (5/100)
            a -- b => 3 => start a comment with '#'
            a --b => 3 => two minus signs
            a--b => 2 => two minus signs
            a –– b => 3 => two minus signs
            a * 2 -- the net price => 7 => start a comment with '#'
            a-- + b => 2 => two minus signs
            -- a => 1 => start a comment with '#'
            a // b => 4 => floorDiv(a, b)
            a /* b */ => 4 => start a comment with '#'
            15%-b => 3 => write 15/100
            a > 0 ? 15%-b : 0 => 11 => write 15/100
            sum(a, 1,500) => 9 => thousands separator
            a*(105%-1) => 7 => write 105/100
            (a>0) ^ (b>0) => 7 => exclusive or
            a <> NULL => 6 => IS NOT NULL
            np.nan == a => 1 => isnan(x)
            CASE a WHEN null THEN 1 END => 13 => IS NULL
            np.maximum(a) => 1 => takes 2 arguments
            a & 4 => 3 => does not work on bits
            a > 0 | b => 7 => write 'or'
            ~a => 1 => write 'not'
            np.max(a, 1) => 1 => would be an axis
            Math.max(a) => 1 => takes 2 arguments
            min(a, 1,500) => 9 => thousands separator
            max(2,5, a) => 6 => decimal comma
            a % 0xFF => 6 => in decimal
            """)
    void refuses(String text, int column, String words) {
        FormulaException e = assertThrows(FormulaException.class, () -> Modes.JAVA.formula(text, "a", "b"));
        assertTrue(e.getMessage().contains(words), e.getMessage());
        assertEquals(column, e.column(), e.getMessage());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            a % b + a%b + a% b => 3
            a % -b => 1
            a%-4 => 3
            -7%-4 => -3
            a% (-b) => 1
            15 % a => 1
            a - -b => 10
            a--3 => 10
            a--(b > 0) => 8
            a * --(b > 0) => 7
            a ++ b => 10
            a +- b => 4
            max(1,5) + max(1,2,3) + max(4) => 12
            if(a > b, 1,0) + clamp(a, 0,5) => 6
            max(t) = t + 1; max(a) => 8
            010 => 10
            """)
    void keeps(String text, double expected) {
        assertEquals(expected, Modes.JAVA.formula(text, "a", "b").evaluate(7, 3));
    }
}
