package dev.culebra.opt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.ir.Program;
import dev.culebra.ir.RandomProgram;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Verifier;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.UniqueElements;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** Every pass keeps the meaning of random programs. */
@StatisticsReport(onFailureOnly = true)
class RandomPassesTest {
    @Provide
    Arbitrary<Sample> programs() {
        return RandomProgram.samples(0, 0, 0, 512);
    }

    @Property(tries = 400, seed = "1")
    void inTheirOwnOrder(@ForAll("programs") Sample sample) {
        List<Pass> order = new ArrayList<>(Pass.BEFORE_VECTORIZING);
        order.addAll(Pass.AFTER_VECTORIZING);
        for (Pass pass : check(sample, order)) Statistics.collect(pass);
        Statistics.coverage(busy -> {
            for (Pass pass : Pass.values()) busy.check(pass).count(programs -> programs > 0);
        });
    }

    @Property(tries = 400, seed = "2")
    void inAnyOrder(@ForAll("programs") Sample sample, @ForAll @Size(max = 8) @UniqueElements List<Pass> order) {
        check(sample, order);
    }

    /** Gives the passes that changed the program. */
    private static List<Pass> check(Sample sample, List<Pass> order) {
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
                throw new AssertionError("`" + pass + "` after " + busy + " on\n" + before, e);
            }
        }
        return busy;
    }
}
