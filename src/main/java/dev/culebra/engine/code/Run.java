package dev.culebra.engine.code;

import dev.culebra.ir.Frame;
import dev.culebra.runtime.Downcalls;
import java.lang.foreign.MemorySegment;
import java.nio.LongBuffer;
import org.jspecify.annotations.Nullable;

/** One run of an {@link Executable}, from the filling of its {@link Frame} until it is closed. */
public abstract class Run implements AutoCloseable {
    public final LongBuffer frame;
    public final MemorySegment[] slots;

    Run(LongBuffer frame, int slotCount) {
        this.frame = frame;
        this.slots = Downcalls.emptySlots(slotCount);
    }

    public void setInput(int index, long bits) {
        frame.put(Frame.input(index), bits);
    }

    /** Writes a slot's extent to the frame, and keeps its memory to be passed. */
    public void setSlot(int slot, @Nullable Object contents) {
        slots[slot] = SlotContents.segmentOf(contents);
        frame.put(Frame.length(slot), SlotContents.lengthOf(contents));
        frame.put(Frame.size(slot), contents == null ? SlotContents.NULL_SIZE : slots[slot].byteSize());
    }

    /** Runs until the program returns, polls or leaves, and gives its status. */
    public abstract int start();

    /** As {@link #start}, from a poll or a fetch. */
    public abstract int resume();

    /** Gives the bytes of a local array, after an exit that has handed out its address. */
    public abstract MemorySegment stackMemory(long address, long bytes);

    @Override
    public void close() {}
}
