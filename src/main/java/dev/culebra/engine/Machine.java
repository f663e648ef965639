package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.ir.Target;
import dev.culebra.runtime.Cpu;

/** Which instruction set a ceiling comes to on this machine. */
public final class Machine {
    private Machine() {}

    /** {@link Isa#JAVA} where there is no back end: the interpreter runs only if it is asked for. */
    public static Isa isaUnder(Isa ceiling) {
        if (ceiling == Isa.JAVA || ceiling == Isa.INTERPRETER) return ceiling;
        int level = Cpu.host().level();
        return level >= 4 ? ceiling : level == 3 ? Isa.AVX2 : Isa.JAVA;
    }

    /** Why {@link #isaUnder} gave {@link Isa#JAVA}. */
    public static String obstacleUnder(Isa ceiling) {
        return ceiling == Isa.JAVA ? "the library is turned off (isa=java)" : Cpu.host().obstacle();
    }

    static Target targetOf(Isa isa) {
        return isa == Isa.AVX2 ? Target.NARROW : Target.WIDE;
    }
}
