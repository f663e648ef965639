package dev.culebra.opt;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.Program;
import dev.culebra.ir.RandomProgram;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Verifier;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Every pass keeps the meaning of random programs. For a long run: {@code -Dseeds=100000 -DfirstSeed=...}. */
class RandomPassesTest {
    private static final int SEEDS = Integer.getInteger("seeds", 400);
    private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);

    @Test
    void inTheirOwnOrder() {
        List<Pass> order = new ArrayList<>(Pass.BEFORE_VECTORIZING);
        order.addAll(Pass.AFTER_VECTORIZING);
        Set<Pass> idle = EnumSet.allOf(Pass.class);
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) idle.removeAll(check(seed, order));
        assertTrue(idle.isEmpty(), "no program gave work to " + idle);
    }

    @Test
    void inAnyOrder() {
        for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            Pass[] all = Pass.values();
            check(
                    seed,
                    new SplittableRandom(seed)
                            .ints(5, 0, all.length)
                            .mapToObj(k -> all[k])
                            .distinct()
                            .toList());
        }
    }

    /** Gives the passes that changed the program. */
    private static List<Pass> check(int seed, List<Pass> order) {
        Sample sample = RandomProgram.generate(seed, seed % 4 == 0 ? 512 : 0);
        Program program = sample.program();
        Sample.Outcome expected = sample.interpret(program);
        List<Pass> busy = new ArrayList<>();
        for (Pass pass : order) {
            Program before = program;
            try {
                program = pass.run(before);
                if (program == before) continue;
                busy.add(pass);
                Verifier.verify(program);
                assertEquals(expected, sample.interpret(program));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + ": `" + pass + "` after " + busy + " on\n" + before, e);
            }
        }
        return busy;
    }
}
