package dev.culebra.opt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Parser;
import dev.culebra.ir.Program;
import dev.culebra.ir.Verifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random programs recurse only a few levels deep, so they never reach the real call that follows 64 jumps. */
class TailCallsTest {
    private static final int[] DEPTHS = {0, 1, 2, 3, 63, 64, 65, 66, 127, 128, 129, 300};

    /** Odd levels and even levels each have their own way to make {@code r} from {@code term} and {@code rest}. */
    private static Program recursion(String onOdd, String onEven) {
        return Parser.parse("""
                function f -> i64
                b0(n i64, x i64):
                  small bool = eq n, 0L
                  branch small -> base, step
                base:
                  return x
                step:
                  less i64 = add n, -1L
                  scaled i64 = mul x, 6364136223846793005L
                  next i64 = add scaled, 2L
                  bit i64 = shl 2L, n
                  term i64 = xor bit, -1L
                  low i64 = and n, 1L
                  isOdd bool = ne low, 0L
                  branch isOdd -> odd, even
                odd:
                  rest i64 = call less, next @f
                  r i64 = %s
                  return r
                even:
                  rest i64 = call less, next @f
                  r i64 = %s
                  return r
                """.formatted(onOdd, onEven));
    }

    @ParameterizedTest
    @ValueSource(strings = {"add term, rest", "mul rest, term", "and term, rest", "or bit, rest", "xor rest, term"})
    void aCombinedResultIsTheSameAtEveryDepth(String combined) {
        for (String other : new String[] {combined, "add rest, 0L", "mul term, rest", "sub term, rest"}) {
            check(recursion(combined, other));
            check(recursion(other, combined));
        }
    }

    private static void check(Program original) {
        Program looping = Pass.TAIL_CALLS.run(original);
        Verifier.verify(looping);
        assertFalse(looping.entry().loops().isEmpty(), looping::toString);
        for (int depth : DEPTHS) {
            assertEquals(
                    new Interpreter(original).call(depth, 12_345),
                    new Interpreter(looping).call(depth, 12_345),
                    () -> "at depth " + depth + " of\n" + looping);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sub term, rest", "add rest, rest"})
    void whatCannotBeAccumulatedStaysACall(String combined) {
        Program original = recursion(combined, combined);
        assertSame(original, Pass.TAIL_CALLS.run(original));
    }

    @Test
    void runawayRecursionStillOverflows() {
        Program looping = Pass.TAIL_CALLS.run(Parser.parse("""
                function f -> i32
                b0(n i32):
                  done bool = eq n, 10000000
                  branch done -> base, step
                base:
                  return n
                step:
                  next i32 = add n, 1
                  r i32 = call next @f
                  return r
                """));
        assertFalse(looping.entry().loops().isEmpty());
        Exception overflow = assertThrows(IllegalStateException.class, () -> new Interpreter(looping).call(0));
        assertTrue(String.valueOf(overflow.getMessage()).endsWith(" " + Frame.OVERFLOWED), overflow::toString);
    }
}
