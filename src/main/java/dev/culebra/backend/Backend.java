package dev.culebra.backend;

import dev.culebra.ir.Program;
import dev.culebra.ir.Target;

/**
 * Turns IR into position-independent code for one kind of machine.
 *
 * <p>A program whose entry has parameters is a <em>leaf</em>: a C function that has no frame, and so no input, slot or
 * exit. Any other is <em>framed</em>: {@code long start(long frame, void *slot0, void *slot1...)} runs it on the stack
 * that ends where the frame begins, and gives a status; {@code resume}, with the same arguments, goes on after a poll
 * or a fetch.
 */
public interface Backend {
    /** Gives what the earlier stages may know of the machine. */
    Target target();

    /**
     * Compiles a program that has been through the vectoriser.
     *
     * @throws UnsupportedOperationException if the program is beyond one of the back end's limits
     */
    MachineCode compile(Program program);
}
