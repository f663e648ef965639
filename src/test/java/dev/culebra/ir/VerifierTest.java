package dev.culebra.ir;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class VerifierTest {
    /** Lines are separated by {@code |}. */
    private static void assertRejects(String complaint, String lines) {
        Program program = Parser.parse(lines.replace('|', '\n'));
        String message = assertThrows(IllegalStateException.class, () -> Verifier.verify(program))
                .getMessage();
        assertTrue(message.lines().findFirst().orElseThrow().contains(complaint), message);
    }

    @Test
    void types() {
        assertRejects("ill-typed", "function f -> i32|b0(x i32, y i64):|z i32 = add x, y|return z");
        assertRejects("ill-typed", "function f -> void|b0:|x f64x16 = load 0, 0 [f64 doubles]|return");
        assertRejects("ill-typed", "function f -> void|b0(m boolx4):|x i32x8 = load 0, 0, m [i32 ints]|return");
        assertRejects("returns the wrong type", "function f -> i64|b0:|return 1");
        assertRejects("argument of the wrong type", "function f -> void|b0:|jump 0 -> h|h(i i32):|jump 1L -> h");
    }

    @Test
    void dominance() {
        assertRejects(
                "does not dominate",
                "function f -> i32|b0(c bool, x i32):|branch c -> p, q|p:|y i32 = neg x|return y|q:|return y");
    }

    @Test
    void edges() {
        assertRejects("another predecessor", "function f -> void|b0(c bool):|branch c -> p, q|p:|jump -> q|q:|return");
    }

    @Test
    void purity() {
        assertRejects("pure function", "pure function f -> void|b0(c bool):|check c #1|return");
    }

    @Test
    void anAddressAcrossAPollInTheIterationBefore() {
        assertRejects(
                "lives across",
                "function f -> void|b0:|a i64 = base 0|p i64 = add a, 8L|jump -> h|h:|store p, 0, 1 [i32 ints]|poll|jump -> h");
    }

    @Test
    void theDistanceBetweenAddressesIsANumber() {
        Verifier.verify(Parser.parse(
                "function f -> i64\nb0:\na i64 = base 0\nc i64 = base 1\nd i64 = sub a, c\npoll\nreturn d"));
    }

    @Test
    void theParserQuotesALineThatMakesNoSense() {
        String message = assertThrows(
                        IllegalArgumentException.class, () -> Parser.parse("function f -> i32\nb0:\nreturn x"))
                .getMessage();
        assertTrue(message.contains("`return x`: x is not defined"), message);
    }
}
