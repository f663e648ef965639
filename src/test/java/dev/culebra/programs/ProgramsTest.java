package dev.culebra.programs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Map;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

class ProgramsTest {
    /** {@code -Dprograms=100000} makes it a long run, and {@code -Dprograms.first=N} says where that starts. */
    @Property(tries = 1, seed = "1914", shrinking = ShrinkingMode.OFF)
    void everyModeAgreesWithTheJvm(@ForAll("firstProgram") long first) throws IOException {
        long count = Long.getLong("programs", 300);
        Campaign campaign = new Campaign();
        campaign.check(first, count);
        assertEquals(Map.of(), campaign.failures(), campaign.toString());
        assertTrue(count < 100 || campaign.shareVectorised() > 0.3, "too few loops are vectorised: " + campaign);
    }

    @Provide
    Arbitrary<Long> firstProgram() {
        Long given = Long.getLong("programs.first");
        return given != null ? Arbitraries.just(given) : Arbitraries.randomValue(random -> random.nextLong(1_000_000));
    }

    @Example
    void shrinkingKeepsOnlyWhatTheFailureNeeds() {
        Program large = LongStream.iterate(0, number -> number + 1)
                .mapToObj(Generator::generate)
                .filter(program ->
                        hasShift(program) && program.tree().toString().length() > 1500)
                .findFirst()
                .orElseThrow();
        Program least = new Shrinker(new Javac(), (program, _) -> hasShift(program)).shrink(large);
        assertTrue(hasShift(least) && least.tree().toString().length() < 250, least.reproducer());
    }

    private static boolean hasShift(Program program) {
        return program.tree().toString().contains(">>>");
    }
}
