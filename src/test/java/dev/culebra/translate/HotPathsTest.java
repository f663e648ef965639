package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.binding.Translation;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** A kernel's real work is never taken for a rare way out, and a throw's message is never taken for work. */
class HotPathsTest {
    private static final int[] VALUES = {4, 1, 3};

    @Test
    void aLoopBeforeAReturnedObjectLeavesByAHotBlock() {
        int[] out = new int[8];
        Translation translation = Oracle.translate(
                (n, d) -> {
                    if (n < 0) throw new IllegalArgumentException();
                    for (int i = 0; i < out.length; i++) out[i] ^= n;
                    return out;
                },
                d -> {});
        Loop loop = translation.program().entry().loops().getFirst();
        assertEquals(1, loop.exits().size());
        for (Block block : translation.program().entry().blocks()) assertFalse(block.isCold(), block.toString());
    }

    @Test
    void aMessageThatALoopBuildsIsLeftToJavaWhateverBuildsIt() {
        int[] out = new int[1];
        Translation translation = Oracle.leaves("a new java.lang.StringBuilder", (n, d) -> {
            out[0] = n;
            if (n == 3) {
                StringBuilder text = new StringBuilder();
                for (int value : VALUES) text.append(value * n);
                throw new IllegalStateException(text.toString());
            }
            if (n == 4) {
                StringJoiner text = joiner();
                for (int value : VALUES) text.add(Integer.toHexString(value * n));
                throw new IllegalStateException(text.toString());
            }
            return n;
        });
        assertEquals(0, Oracle.loops(translation));
    }

    private static StringJoiner joiner() {
        return new StringJoiner(String.format("%s ", ","));
    }

    @Test
    void aLoopThatEndsOnlyByThrowingIsCompiled() {
        Translation translation = Oracle.agrees((n, d) -> {
            for (int i = 0; ; i++) if (VALUES[i] == n) throw new IllegalStateException("at " + i);
        });
        assertEquals(1, Oracle.loops(translation));
        assertTrue(Oracle.count(translation, Op.LOAD) > 0);
    }

    @Test
    void workAfterANewStringBuilderIsLeftToALaterLoop() {
        int[] out = new int[4];
        Oracle.leaves("a new java.lang.StringBuilder", (n, d) -> {
            StringBuilder text = new StringBuilder();
            for (int i = 0; ; i++) {
                out[i] = n;
                if (i == n) throw new IllegalStateException(text.append(i).toString());
            }
        });
    }
}
