package dev.culebra.ir;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

@StatisticsReport(onFailureOnly = true)
class RandomProgramTest {
    @Provide
    Arbitrary<Sample> programs() {
        return RandomProgram.samples(0, 256, 512);
    }

    @Property(tries = 150, seed = "1")
    void programsAreValidAndMostRunToTheirEnd(@ForAll("programs") Sample sample) {
        Verifier.verify(sample.program());
        Statistics.label("returned")
                .collect(sample.interpret(sample.program()).status() == Frame.RETURNED)
                .coverage(runs -> runs.check(true).percentage(share -> share > 50 && share < 100));
    }

    @Property(tries = 150, seed = "2")
    void textAndPlainCopiesKeepTheMeaning(@ForAll("programs") Sample sample) {
        Program program = sample.program();
        Program copied = new Program(
                program.functions.stream().map(f -> new Copier(f).run()).toList(), program.slots);
        Sample.Outcome expected = sample.interpret(program);
        for (Program variant : List.of(Parser.parse(program.toString()), copied)) {
            Verifier.verify(variant);
            assertEquals(expected, sample.interpret(variant));
        }
    }
}
