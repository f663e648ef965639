package dev.culebra.backend;

import dev.culebra.ir.Span;
import java.util.List;

/** A compiled program, with its constants. It runs at any address that is a multiple of 64. */
public interface MachineCode {
    byte[] bytes();

    /** Gives the offset at which to call it. */
    int start();

    /** Gives the offset at which to resume it, if it can poll or fetch. */
    int resume();

    /** Gives the most stack that one level of recursion takes, with its return address; 0 if there is no recursion. */
    int bytesPerRecursion();

    /** Lists its addresses, bytes and instructions, as if it were loaded at {@code address}. */
    List<Span> lines(long address);
}
