package dev.culebra.backend;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;

/**
 * Makes the pieces of a loop that is put together by copying and patching.
 *
 * <p>Each piece passes three I64 values on to the next: the address of the frame, the first row of the trip, and the
 * address of the loop's constants. The one hole of a piece that jumps takes the distance from its start to its target.
 */
public interface StencilBackend {
    /** This input word has the address of the loop. */
    int CODE_INPUT = 0;

    /** This input word has the address of its constants. */
    int CONSTANTS_INPUT = 1;

    /** The first trip starts at the row in this input word. */
    int FROM_INPUT = 2;

    /** No trip starts at or after the row in this input word. */
    int TO_INPUT = 3;

    /** The input words from here on are the loop's own. */
    int FIRST_FREE_INPUT = 4;

    /** The loop may use this many bytes just below the frame. */
    int SCRATCH_BYTES = 64 << 10;

    Target target();

    /**
     * Compiles a function without branches that ends by calling the next piece. The parameters of both start with the
     * three values, and may go on with vectors. The call is left out, so that its arguments stay in their registers.
     */
    Stencil compile(Function function);

    /** Compiles a function of the frame's address, for {@link #call}. */
    byte[] compileRoutine(Program program);

    /** Gives a piece that calls an installed routine. No vector survives it. */
    Stencil call(String name, long address);

    /** Gives a piece that jumps if the piece before it has passed on false as its fourth argument. */
    Stencil jumpUnless();

    /** Gives the piece that ends a trip of so many rows. It jumps if there is another trip, and else returns. */
    Stencil repeat(int rows);

    /** Gives a framed program that runs any loop with so many slots. */
    MachineCode entry(int slots);
}
