package dev.culebra.formula;

import dev.culebra.backend.StencilBackend;
import dev.culebra.ir.Frame;
import java.lang.foreign.MemorySegment;

/**
 * How columns of given types are passed to the loops of a tape. Slot 0 is the output. Each column in turn takes the
 * next slot, or if it is a scalar the next input. A scalar is passed as a double, unless the tape needs all the bits of
 * a long.
 */
public final class ColumnLayout {
    /** A loop ends before the row in this input. */
    public static final int ROWS_INPUT = StencilBackend.TO_INPUT;

    /** This input says which row of the whole table a filter's first row is. */
    public static final int FIRST_ROW_INPUT = StencilBackend.FROM_INPUT;

    public static final int OUTPUT_SLOT = 0;

    public final Tape tape;
    public final int slots;

    final ColumnType[] types;
    /** Each variable is found in the slot or input that this array gives. */
    final int[] places;

    private final int inputs;

    public ColumnLayout(Tape tape, ColumnType[] types) {
        this.tape = tape;
        this.types = types;
        places = new int[types.length];
        int nextSlot = OUTPUT_SLOT + 1;
        int nextInput = StencilBackend.FIRST_FREE_INPUT;
        for (int k = 0; k < types.length; k++) {
            if (types[k].isScalar()) places[k] = nextInput++;
            else if (types[k].hasMemory()) places[k] = nextSlot++;
        }
        slots = nextSlot;
        inputs = nextInput;
    }

    /** Tells whether one call can pass so many columns. If not, they go through a {@link ColumnBatch}. */
    public boolean fitsOneCall() {
        return slots <= Frame.MAX_SLOTS && inputs <= Frame.MAX_INPUTS;
    }

    /** Tells whether a loop that was compiled for this layout also serves the other. */
    public boolean matches(ColumnLayout other) {
        for (int k = 0; k < types.length; k++) {
            if (types[k] != other.types[k] && !(types[k].isScalar() && other.types[k].isScalar())) return false;
        }
        return tape.computesSameAs(other.tape);
    }

    /** Tells whether the loop is passed the memory of a variable's column. */
    public boolean hasSlot(int variable) {
        return variable < types.length && types[variable].hasMemory();
    }

    /** Returns the bits of the loop's inputs for one call. */
    public long[] inputs(ColumnData[] columns, int rows) {
        long[] words = new long[inputs];
        words[ROWS_INPUT] = rows;
        for (int k = 0; k < types.length; k++) {
            if (types[k].isScalar()) words[places[k]] = columns[k].input(tape.readsRoundingError(k));
        }
        return words;
    }

    /** Returns the memory in the loop's slots for one call. The columns are plain. */
    public MemorySegment[] slots(ColumnData[] columns, MemorySegment out) {
        MemorySegment[] memory = new MemorySegment[slots];
        memory[OUTPUT_SLOT] = out;
        for (int k = 0; k < types.length; k++) if (types[k].hasMemory()) memory[places[k]] = columns[k].memory;
        return memory;
    }
}
