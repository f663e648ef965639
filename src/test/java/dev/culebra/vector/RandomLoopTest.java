package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** Interprets random loops before and after vectorising. Cost is ignored, so that all that is legal gets tried. */
@StatisticsReport(onFailureOnly = true)
class RandomLoopTest {
    @Provide
    Arbitrary<Sample> loops() {
        return Choices.arbitrary(RandomLoop::generate);
    }

    @Property(tries = 1500, seed = "1")
    void vectorLoopsDoWhatScalarLoopsDo(
            @ForAll("loops") Sample sample, @ForAll boolean isOptimised, @ForAll boolean isWide) {
        Program scalar = Pass.CLEAN.run(sample.program());
        if (isOptimised) for (Pass pass : Pass.BEFORE_VECTORIZING) scalar = pass.run(scalar);
        Vectorized result = Vectorizer.run(scalar.entry(), isWide ? Target.WIDE : Target.NARROW, 1e9, false);
        List<Function> bodies = new ArrayList<>(scalar.functions);
        bodies.set(0, result.function());
        Program vector = new Program(bodies, scalar.slots);
        Verifier.verify(vector);
        assertEquals(sample.interpret(sample.program()), sample.interpret(vector));
        Statistics.label("pruned")
                .collect(
                        result.loops().stream().anyMatch(loop -> loop.toString().contains("rare path")))
                .coverage(loops -> loops.check(true).percentage(share -> share > 3));
        Statistics.label("vectorised")
                .collect(result.loops().stream().anyMatch(loop -> loop.lanes() > 1))
                .coverage(loops -> loops.check(true).percentage(share -> share > 50));
    }
}
