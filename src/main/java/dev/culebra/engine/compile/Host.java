package dev.culebra.engine.compile;

import dev.culebra.backend.Backend;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.trace.Trace;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.Pass;
import dev.culebra.runtime.Cpu;
import dev.culebra.runtime.Downcalls;
import dev.culebra.x86.X86Backend;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Which instruction set a ceiling comes to on this machine. */
public final class Host {
    private static final AtomicBoolean IS_PREPARING = new AtomicBoolean();
    private static final AtomicBoolean HAS_GIVEN_NOTICE = new AtomicBoolean();
    private static volatile boolean isKnown;

    private Host() {}

    /**
     * Starts the JDK's linker and loads the later stages on another thread, once. That takes a fresh JVM about as long as
     * loading the front end does, and the two need not wait for each other.
     */
    public static void prepare(InstructionSet ceiling) {
        if (!ceiling.isNative() || IS_PREPARING.getAndSet(true)) return;
        Thread linker = new Thread(null, null, "culebra-start", 0, false) {
            @Override
            public void run() {
                loadCompiler(backendFor(InstructionSet.AVX2));
                if (bestUnder(ceiling) != InstructionSet.JAVA) Downcalls.prepare(1);
            }
        };
        linker.setDaemon(true);
        linker.start();
    }

    /** Compiling anything loads most of their classes. */
    private static void loadCompiler(Backend backend) {
        Builder square = new Builder(new Function("square", List.of(Type.I64), Type.I64, false));
        Value x = square.parameters()[0];
        square.ret(square.op(Op.MUL, x, x));
        Program program = new Program(List.of(square.finish()), 0);
        for (Pass pass : Pass.values()) program = pass.run(program);
        var _ = backend.compile(program);
    }

    /** Whether it is known, without waiting for the linker, that nothing will be compiled. */
    static boolean isRuledOut(InstructionSet ceiling) {
        return ceiling == InstructionSet.JAVA || (isKnown && bestUnder(ceiling) == InstructionSet.JAVA);
    }

    /** {@link InstructionSet#JAVA} where there is no back end: the interpreter runs only if it is asked for. */
    public static InstructionSet bestUnder(InstructionSet ceiling) {
        if (ceiling == InstructionSet.JAVA || ceiling == InstructionSet.INTERPRETER) return ceiling;
        int level = Cpu.host().level();
        isKnown = true;
        return level >= 4 ? ceiling : level == 3 ? InstructionSet.AVX2 : InstructionSet.JAVA;
    }

    /** Why {@link #bestUnder} gave {@link InstructionSet#JAVA}. */
    public static String obstacleUnder(InstructionSet ceiling) {
        return ceiling == InstructionSet.JAVA
                ? "the library is turned off (isa=java)"
                : Cpu.host().obstacle();
    }

    /** Tells users that nothing is compiled here, once for the JVM. It is a warning only where they can change that. */
    static void noteLackOfBackEnd() {
        if (HAS_GIVEN_NOTICE.getAndSet(true)) return;
        Trace.tell(
                Cpu.host().isDenied() ? Level.WARNING : Level.INFO,
                "All kernels run as plain Java: " + Cpu.host().obstacle()
                        + "\n  Jit.explain and Jit.observe still tell what an x86-64 server would compile.");
    }

    /** Gives the back end for an instruction set. The interpreter runs the code that the widest would get. */
    static Backend backendFor(InstructionSet isa) {
        return new X86Backend(isa == InstructionSet.AVX2 ? Target.NARROW : Target.WIDE);
    }
}
