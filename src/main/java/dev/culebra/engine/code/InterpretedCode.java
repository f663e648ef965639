package dev.culebra.engine.code;

import dev.culebra.interp.Execution;
import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Program;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;

/** A program for the reference interpreter. Its frames are on the heap, so it needs no native access. */
public final class InterpretedCode implements Executable {
    private final Interpreter interpreter;
    private final int slotCount;
    private final boolean mayPause;

    public InterpretedCode(Program program) {
        this.interpreter = new Interpreter(program);
        this.slotCount = program.slots;
        this.mayPause = Executable.mayPause(program);
    }

    @Override
    public boolean mayPause() {
        return mayPause;
    }

    @Override
    public Run newRun() {
        long[] words = new long[Frame.WORDS];
        Execution execution = interpreter.newExecution();
        return new Run(LongBuffer.wrap(words), slotCount) {
            @Override
            public int start() {
                return (int) execution.start(MemorySegment.ofArray(words), slots);
            }

            @Override
            public MemorySegment stackMemory(long address, long bytes) {
                return execution.read(address, bytes);
            }

            @Override
            public int resume() {
                return (int) execution.resume(MemorySegment.ofArray(words), slots);
            }
        };
    }
}
