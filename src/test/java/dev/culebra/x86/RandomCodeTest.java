package dev.culebra.x86;

import static dev.culebra.x86.asm.Register.*;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.RandomProgram;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.opt.Pass;
import dev.culebra.x86.asm.Register;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Native code does what the interpreter does, on random IR, for each instruction set, with all registers and with few.
 * Assertions are on, so the allocation checker sees every compile. For a long run:
 * {@code -Dseeds=100000 -DfirstSeed=1}.
 */
class RandomCodeTest {
    private static final int SEEDS = Integer.getInteger("seeds", 150);
    private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);

    private static final long FEW_REGISTERS = Stream.of(RAX, RCX, RDX, RBX, R9, V0, V1, V2, V7, V15, K1, K2, K5)
            .mapToLong(Register::bit)
            .sum();

    @BeforeAll
    static void needsBackEnd() {
        assumeFalse(Native.targets().isEmpty());
    }

    @Test
    void scalarPrograms() {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) check(seed, 0);
    }

    @Test
    void programsWith256BitVectors() {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) check(seed, 256);
    }

    @Test
    void programsWith512BitVectors() {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) check(seed, 512);
    }

    /** What can be shown of AVX-512 on a CPU that lacks it: legalising keeps the meaning, and the rest compiles. */
    private static void checkWithoutRunning(Sample sample, Program program, Sample.Outcome expected, int seed) {
        List<Function> legal = program.functions.stream()
                .map(function -> Legalizer.legalize(function, true))
                .toList();
        assertEquals(expected, sample.interpret(new Program(legal, program.slots)), "seed " + seed);
        assertDoesNotThrow(() -> Backend.compile(program, Target.WIDE, FEW_REGISTERS), "seed " + seed);
    }

    private static void check(int seed, int vectorBits) {
        Sample sample = RandomProgram.generate(seed, vectorBits);
        Program program = sample.program();
        if (seed % 3 == 0) {
            for (Pass pass : Pass.BEFORE_VECTORIZING) program = pass.run(program);
            for (Pass pass : Pass.AFTER_VECTORIZING) program = pass.run(program);
        } else {
            program = Pass.SAFEPOINTS.run(program);
        }
        Sample.Outcome expected = sample.interpret(program);
        if (!Native.targets().contains(Target.WIDE)) checkWithoutRunning(sample, program, expected, seed);
        for (Target target : Native.targets()) {
            if (target.vectorBits() < vectorBits) continue;
            for (long registers : new long[] {Convention.ALL, FEW_REGISTERS}) {
                try (Native machine = new Native(Backend.compile(program, target, registers))) {
                    assertEquals(expected, sample.run(machine));
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError(
                            "seed %d, %d-bit vectors, %s, %d registers"
                                    .formatted(seed, vectorBits, target, Long.bitCount(registers)),
                            e);
                }
            }
        }
    }
}
