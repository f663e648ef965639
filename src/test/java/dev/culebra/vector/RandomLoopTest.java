package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.Program;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Interprets random loops before and after vectorising. Cost is ignored, so that all that is legal gets tried. */
class RandomLoopTest {
    private static final int FIRST = Integer.getInteger("loops.first", 0);
    private static final int LOOPS = Integer.getInteger("loops", 1500);

    @Test
    void vectorLoopsDoWhatScalarLoopsDo() {
        int vectorised = 0;
        for (int seed = FIRST; seed < FIRST + LOOPS; seed++) {
            Sample sample = RandomLoop.generate(seed);
            Program scalar = Pass.CLEAN.run(sample.program());
            for (Pass pass : seed % 4 < 2 ? List.<Pass>of() : Pass.BEFORE_VECTORIZING) scalar = pass.run(scalar);
            try {
                Vectorized result = Vectorizer.run(scalar.entry(), seed % 2 == 0 ? Target.WIDE : Target.NARROW, 1e9);
                Program vector = new Program(List.of(result.function()), scalar.slots);
                Verifier.verify(vector);
                assertEquals(sample.interpret(scalar), sample.interpret(vector));
                if (result.loops().stream().anyMatch(loop -> loop.lanes() > 1)) vectorised++;
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed + "\n" + scalar, e);
            }
        }
        assertTrue(vectorised > LOOPS / 2, vectorised + " loops were vectorised");
    }
}
