package dev.culebra.formula;

import dev.culebra.ir.Frame;
import java.util.Arrays;

/**
 * How columns of given types are passed to the loop of a tape. Input 0 is the number of rows and slot 0 the output.
 * Each column in turn takes the next slot, or if it is a scalar the next input. A scalar is passed as a double, unless
 * the tape needs all the bits of a long.
 */
public final class ColumnLayout {
    static final int ROWS_INPUT = 0;
    static final int OUTPUT_SLOT = 0;

    public final Tape tape;

    final ColumnType[] types;
    /** Each variable is found in the slot or input that this array gives. */
    final int[] places;

    final int slots;
    private final int inputs;

    public ColumnLayout(Tape tape, ColumnType[] types) {
        this.tape = tape;
        this.types = types;
        places = new int[types.length];
        int nextSlot = OUTPUT_SLOT + 1;
        int nextInput = ROWS_INPUT + 1;
        for (int k = 0; k < types.length; k++) {
            if (types[k] == ColumnType.SCALAR) places[k] = nextInput++;
            else if (types[k] != ColumnType.UNUSED) places[k] = nextSlot++;
        }
        slots = nextSlot;
        inputs = nextInput;
    }

    /** Tells whether one call can pass so many columns. If not, they go through a {@link ColumnBatch}. */
    public boolean fitsOneCall() {
        return slots <= Frame.MAX_SLOTS && inputs <= Frame.MAX_INPUTS;
    }

    /** Tells whether a loop that was compiled for this layout also serves that tape and those columns. */
    public boolean matches(Tape otherTape, ColumnType[] otherTypes) {
        return Arrays.equals(types, otherTypes) && tape.computesSameAs(otherTape);
    }

    /** Returns the bits of the loop's inputs for one call. */
    public long[] inputs(Columns columns, int rows) {
        long[] words = new long[inputs];
        words[ROWS_INPUT] = rows;
        for (int k = 0; k < types.length; k++) {
            if (types[k] != ColumnType.SCALAR) continue;
            Number scalar = columns.scalar(k);
            words[places[k]] =
                    tape.readsRoundingError(k) ? scalar.longValue() : Double.doubleToRawLongBits(scalar.doubleValue());
        }
        return words;
    }

    /** Returns the arrays and segments in the loop's slots for one call. */
    public Object[] slots(Columns columns, double[] out) {
        Object[] memory = new Object[slots];
        memory[OUTPUT_SLOT] = out;
        for (int k = 0; k < types.length; k++) {
            if (types[k] != ColumnType.SCALAR && types[k] != ColumnType.UNUSED) memory[places[k]] = columns.get(k);
        }
        return memory;
    }
}
