package dev.culebra.opt.safepoint;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.interp.Execution;
import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Parser;
import dev.culebra.ir.Program;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

class PollInserterTest {
    /** Counts its iterations in slot 0, which it chooses at run time, so that it needs an address after each poll. */
    private static final String LOOP = """
            function f -> void
            b0:
              slot i32 = input #0
              limit i32 = input #1
              jump %d -> head
            head(i i32):
              more bool = %s i, limit
              branch more -> body, done
            body:
              count i64 = load slot, 0 [i64 longs]
              higher i64 = add count, 1L
              store slot, 0, higher [i64 longs]
              next i32 = add i, %d
              jump next -> head
            done:
              return
            """;

    private final MemorySegment frame = MemorySegment.ofArray(new long[Frame.WORDS]);
    private final long[] count = new long[1];
    private final MemorySegment slot = MemorySegment.ofArray(count);

    private Execution prepare(String text, int limit) {
        Program program = Pass.SAFEPOINTS.run(Parser.parse(text));
        Verifier.verify(program);
        frame.setAtIndex(JAVA_LONG, Frame.input(1), limit);
        count[0] = 0;
        return new Interpreter(program).newExecution();
    }

    @Test
    void aLongLoopPollsAndLosesNoIteration() {
        for (String test : List.of("lt", "ne")) {
            Execution execution = prepare(LOOP.formatted(0, test, 1), 300_000);
            int polls = 0;
            for (long status = execution.start(frame, slot); status == Frame.POLLED; polls++) {
                status = execution.resume(frame, slot);
            }
            assertEquals(300_000, count[0]);
            assertTrue(polls >= 1 && polls <= 5, polls + " polls");
        }
    }

    @Test
    void aCounterThatWrapsForEverStillPolls() {
        assertEquals(
                Frame.POLLED,
                prepare(LOOP.formatted(Integer.MAX_VALUE - 9, "le", 1), Integer.MAX_VALUE)
                        .start(frame, slot));
        assertEquals(
                Frame.POLLED,
                prepare(LOOP.formatted(Integer.MAX_VALUE - 9, "lt", 2), Integer.MAX_VALUE)
                        .start(frame, slot));
    }

    @Test
    void recursionWithNoLoopPolls() {
        String tree = """
                function main -> void
                b0:
                  call 60 @walk
                  return
                function walk -> void
                b0(depth i32):
                  isLeaf bool = eq depth, 0
                  branch isLeaf -> leaf, inner
                leaf:
                  return
                inner:
                  less i32 = add depth, -1
                  call less @walk
                  call less @walk
                  return
                """;
        assertEquals(Frame.POLLED, prepare(tree, 0).start(frame, slot));
    }

    @Test
    void runawayTailRecursionStillOverflows() {
        Program program = Pass.TAIL_CALLS.run(Parser.parse("""
                function f -> void
                b0:
                  call @f
                  return
                """));
        assertEquals(1, program.entry().loops().size());
        assertEquals(Frame.OVERFLOWED, new Interpreter(program).newExecution().start(frame));
    }
}
