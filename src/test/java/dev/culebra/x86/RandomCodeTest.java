package dev.culebra.x86;

import static dev.culebra.x86.asm.Register.*;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.RandomProgram;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.opt.Pass;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.legalize.Legalizer;
import dev.culebra.x86.mir.RegisterRoles;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;

/**
 * Native code does what the interpreter does, on random IR, for each instruction set, with all registers and with few.
 * Assertions are on, so the allocation checker sees every compile.
 */
class RandomCodeTest {
    private static final long FEW_REGISTERS = Stream.of(RAX, RCX, RDX, RBX, R9, V0, V1, V2, V7, V15, K1, K2, K5)
            .mapToLong(Register::bit)
            .sum();

    @Provide
    Arbitrary<Sample> scalar() {
        return RandomProgram.samples(0);
    }

    @Provide
    Arbitrary<Sample> narrow() {
        return RandomProgram.samples(256);
    }

    @Provide
    Arbitrary<Sample> wide() {
        return RandomProgram.samples(512);
    }

    @Provide
    Arbitrary<Boolean> oneInThree() {
        return Arbitraries.frequency(Tuple.of(2, false), Tuple.of(1, true));
    }

    @Property(tries = 150, seed = "1")
    void scalarPrograms(@ForAll("scalar") Sample sample, @ForAll("oneInThree") boolean isOptimised) {
        check(sample, isOptimised, 0);
    }

    @Property(tries = 150, seed = "2")
    void programsWith256BitVectors(@ForAll("narrow") Sample sample, @ForAll("oneInThree") boolean isOptimised) {
        check(sample, isOptimised, 256);
    }

    @Property(tries = 150, seed = "3")
    void programsWith512BitVectors(@ForAll("wide") Sample sample, @ForAll("oneInThree") boolean isOptimised) {
        check(sample, isOptimised, 512);
    }

    /** What can be shown of AVX-512 on a CPU that lacks it: legalising keeps the meaning, and the rest compiles. */
    private static void checkWithoutRunning(Sample sample, Program program, Sample.Outcome expected) {
        List<Function> legal = program.functions.stream()
                .map(function -> Legalizer.legalize(function, true))
                .toList();
        assertEquals(expected, sample.interpret(new Program(legal, program.slots)));
        assertDoesNotThrow(() -> new X86Backend(Target.WIDE, FEW_REGISTERS).compile(program));
    }

    private static void check(Sample sample, boolean isOptimised, int vectorBits) {
        Program program = sample.program();
        if (isOptimised) {
            for (Pass pass : Pass.BEFORE_VECTORIZING) program = pass.run(program);
            for (Pass pass : Pass.AFTER_VECTORIZING) program = pass.run(program);
        } else {
            program = Pass.SAFEPOINTS.run(program);
        }
        Sample.Outcome expected = sample.interpret(program);
        if (!Native.targets().contains(Target.WIDE)) checkWithoutRunning(sample, program, expected);
        for (Target target : Native.targets()) {
            if (target.vectorBits() < vectorBits) continue;
            for (long registers : new long[] {RegisterRoles.ALL, FEW_REGISTERS}) {
                try (Native machine = new Native(new X86Backend(target, registers).compile(program))) {
                    assertEquals(expected, sample.run(machine), target + ", registers: " + Long.bitCount(registers));
                }
            }
        }
    }
}
