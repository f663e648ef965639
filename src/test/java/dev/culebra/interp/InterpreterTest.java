package dev.culebra.interp;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.Frame;
import dev.culebra.ir.Parser;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class InterpreterTest {
    private final MemorySegment frame = MemorySegment.ofArray(new long[Frame.WORDS]);

    private static Execution execution(String result, String... lines) {
        return new Interpreter(Parser.parse("function f -> " + result + "\nb0:\n" + String.join("\n", lines)))
                .newExecution();
    }

    private long word(int index) {
        return frame.getAtIndex(JAVA_LONG, index);
    }

    private static void assertFaults(String complaint, Runnable action) {
        String message = assertThrows(IllegalStateException.class, action::run).getMessage();
        assertTrue(message.contains(complaint), message);
    }

    @Test
    void aLeafTakesAndGivesBits() {
        Interpreter divide =
                new Interpreter(Parser.parse("function f -> i32\nb0(x i32, y i32):\nq i32 = div x, y\nreturn q"));
        assertEquals(Integer.MIN_VALUE, divide.call(Integer.MIN_VALUE, -1));
        assertFaults("divides by zero", () -> divide.call(1, 0));
    }

    @Test
    void onlyActiveLanesTouchMemory() {
        String[] fill = {
            "k i32x4 = iota",
            "n i32 = input #0",
            "all i32x4 = broadcast n",
            "m boolx4 = lt k, all",
            "store 0, 1, k, m [i32 ints]",
            "return"
        };
        int[] array = {9, 9, 9, 9};
        frame.setAtIndex(JAVA_LONG, Frame.input(0), 3);
        assertEquals(Frame.RETURNED, execution("void", fill).start(frame, MemorySegment.ofArray(array)));
        assertArrayEquals(new int[] {9, 0, 1, 2}, array);
        frame.setAtIndex(JAVA_LONG, Frame.input(0), 4);
        assertFaults("out of bounds", () -> execution("void", fill).start(frame, MemorySegment.ofArray(array)));
    }

    @Test
    void aFetchHandsOutItsValuesAndResumesWithTheNewArray() {
        Execution run = execution("i32", "row i32 = fetch 0, 1, 42 #5", "x i32 = load row, 1 [i32 ints]", "return x");
        assertEquals(5, run.start(frame, MemorySegment.NULL));
        assertEquals(42, word(Frame.output(2)));
        assertEquals(Frame.RETURNED, run.resume(frame, MemorySegment.ofArray(new int[] {7, 8})));
        assertEquals(8, word(Frame.RESULT));
    }

    @Test
    void anAddressDoesNotOutliveAPoll() {
        Execution run = execution("i32", "a i64 = base 0", "poll", "x i32 = load a, 0 [i32 ints]", "return x");
        MemorySegment array = MemorySegment.ofArray(new int[1]);
        assertEquals(Frame.POLLED, run.start(frame, array));
        assertFaults("stale address", () -> run.resume(frame, array));
    }

    @Test
    void viewsOfOneArrayHaveAddressesThatShowTheirOverlap() {
        MemorySegment array = MemorySegment.ofArray(new int[8]);
        Execution run = execution("i64", "a i64 = base 0", "c i64 = base 1", "d i64 = sub c, a", "return d");
        run.start(frame, array, array.asSlice(12).asReadOnly());
        assertEquals(12, word(Frame.RESULT));
        run.start(frame, array, MemorySegment.ofArray(new int[8]));
        assertTrue(Math.abs(word(Frame.RESULT)) >= array.byteSize());
    }

    @Test
    void partialSumsAreFoldedByHalves() {
        execution(
                        "f64",
                        "s i64 = local #256",
                        "sum_begin s",
                        "sum_add s, 0, 1.0E20",
                        "sum_add s, 1, 1.0",
                        "sum_add s, 48, -1.0E20",
                        "x f64 = sum_end s",
                        "return x")
                .start(frame);
        assertEquals(1.0, Double.longBitsToDouble(word(Frame.RESULT)));
    }

    @Test
    void runawayRecursionOverflows() {
        assertEquals(Frame.OVERFLOWED, execution("void", "call @f", "return").start(frame));
    }
}
