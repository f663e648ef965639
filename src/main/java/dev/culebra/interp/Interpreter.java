package dev.culebra.interp;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A program made ready to interpret, before or after any pass. It is immutable, so threads may share it.
 *
 * <p>What the IR leaves undefined, and native code would crash on, is an {@link IllegalStateException} here: an active
 * lane out of bounds, a zero divisor, an address kept across a poll. Any of them is a fault in the compiler.
 */
public final class Interpreter {
    final Program program;
    private final Map<String, ValueOffsets> layouts = new HashMap<>();

    public Interpreter(Program program) {
        this.program = program;
        for (Function function : program.functions) layouts.put(function.name, new ValueOffsets(function));
    }

    /** Runs a program that needs no frame. The arguments and the result are their lanes' bits. */
    public long call(long... arguments) {
        return newExecution().call(arguments);
    }

    /** Starts one run of a program with a frame. It is the counterpart of a borrowed stack. */
    public Execution newExecution() {
        return new Execution(this);
    }

    ValueOffsets layoutOf(Function function) {
        return Objects.requireNonNull(layouts.get(function.name));
    }
}
