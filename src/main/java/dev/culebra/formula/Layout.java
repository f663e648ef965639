package dev.culebra.formula;

import dev.culebra.ir.Frame;
import java.util.Arrays;

/**
 * How the row loop gets at columns of given kinds. Input 0 is the number of rows and slot 0 the output. Each column in
 * turn takes the next slot, or if it is a scalar the next input.
 */
public final class Layout {
    static final int ROWS_INPUT = 0;
    static final int OUTPUT_SLOT = 0;

    final Columns.Kind[] kinds;
    /** Each variable's slot or input. */
    final int[] places;

    final int slots;
    private final int inputs;

    public Layout(Columns.Kind[] kinds) {
        this.kinds = kinds;
        places = new int[kinds.length];
        int nextSlot = OUTPUT_SLOT + 1;
        int nextInput = ROWS_INPUT + 1;
        for (int k = 0; k < kinds.length; k++) {
            if (kinds[k] == Columns.Kind.SCALAR) places[k] = nextInput++;
            else if (kinds[k] != Columns.Kind.UNUSED) places[k] = nextSlot++;
        }
        slots = nextSlot;
        inputs = nextInput;
    }

    /** Whether one call can pass so many columns. If not, they go through a {@link Batch}. */
    public boolean fitsOneCall() {
        return slots <= Frame.MAX_SLOTS && inputs <= Frame.MAX_INPUTS;
    }

    public boolean matches(Columns.Kind[] others) {
        return Arrays.equals(kinds, others);
    }

    public long[] inputs(Columns columns, int rows) {
        long[] words = new long[inputs];
        words[ROWS_INPUT] = rows;
        for (int k = 0; k < kinds.length; k++) {
            if (kinds[k] == Columns.Kind.SCALAR) words[places[k]] = Double.doubleToRawLongBits(columns.scalar(k));
        }
        return words;
    }

    public Object[] slots(Columns columns, double[] out) {
        Object[] memory = new Object[slots];
        memory[OUTPUT_SLOT] = out;
        for (int k = 0; k < kinds.length; k++) {
            if (kinds[k] != Columns.Kind.SCALAR && kinds[k] != Columns.Kind.UNUSED) memory[places[k]] = columns.get(k);
        }
        return memory;
    }
}
