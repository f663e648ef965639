package dev.culebra.ir;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

class RandomProgramTest {
    private static final int SEEDS = Integer.getInteger("seeds", 150);

    @Test
    void programsAreValidAndMostRunToTheirEnd() {
        int returned = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            Sample sample = RandomProgram.generate(seed, seed % 3 * 256);
            Verifier.verify(sample.program());
            if (sample.interpret(sample.program()).status() == Frame.RETURNED) returned++;
        }
        assertTrue(returned > SEEDS / 2 && returned < SEEDS, returned + " returned");
    }

    @Test
    void textAndPlainCopiesKeepTheMeaning() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Sample sample = RandomProgram.generate(seed, seed % 3 * 256);
            Program program = sample.program();
            Program copied = new Program(
                    program.functions.stream().map(f -> new Copier(f).run()).toList(), program.slots);
            Sample.Outcome expected = sample.interpret(program);
            for (Program variant : List.of(Parser.parse(program.toString()), copied)) {
                Verifier.verify(variant);
                assertEquals(expected, sample.interpret(variant), "seed " + seed);
            }
        }
    }
}
