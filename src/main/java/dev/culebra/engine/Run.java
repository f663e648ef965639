package dev.culebra.engine;

import dev.culebra.ir.Frame;
import dev.culebra.runtime.Downcalls;
import dev.culebra.runtime.Safepoint;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** One run of an {@link Executable}, from the filling of its {@link Frame} until it is closed. */
abstract class Run implements AutoCloseable {
    final LongBuffer frame;
    final MemorySegment[] slots;

    Run(LongBuffer frame, int slotCount) {
        this.frame = frame;
        this.slots = Downcalls.emptySlots(slotCount);
    }

    void setInput(int index, long bits) {
        frame.put(Frame.input(index), bits);
    }

    /** Gives the memory that the program will see. */
    MemorySegment setSlot(int slot, @Nullable Object contents) {
        slots[slot] = Slots.fill(frame, slot, contents);
        return slots[slot];
    }

    /** Runs until the program returns, polls or leaves, and gives its status. */
    abstract int start();

    /** As {@link #start}, from a poll or a fetch. */
    abstract int resume();

    /** Whether its fetches look for a {@link Mirror} before they leave. */
    boolean findsRows() {
        return false;
    }

    /** Resumes for as long as the status is that of a poll. */
    final int pastPolls(int status) {
        int latest = status;
        while (latest == Frame.POLLED) {
            Safepoint.allow();
            latest = resume();
        }
        return latest;
    }

    @Override
    public void close() {}
}
