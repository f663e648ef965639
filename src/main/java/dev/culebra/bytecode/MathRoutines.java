package dev.culebra.bytecode;

import dev.culebra.ir.Function;

/** The routines of {@code dev.culebra.math} as pure functions, each translated once. */
public final class MathRoutines {
    private MathRoutines() {}

    /** The routine on doubles that has this name in {@code PortableMath}. */
    public static Function get(String name) {
        throw Refusal.ofKernel(name, "The translator cannot walk bytecode yet.");
    }
}
