package dev.culebra.programs;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;
import org.jspecify.annotations.Nullable;

@StatisticsReport(onFailureOnly = true)
class ProgramsTest {
    private static final int PROGRAMS_PER_COMPILE = 50;

    /** In how many programs of a hundred each event must happen, at the least. */
    private static final Map<Event, Double> SHARES = Map.of(
            Event.NATIVE, 80.0,
            Event.VECTORISED, 40.0,
            Event.HOT, 50.0,
            Event.REFUSABLE_BUT_NATIVE, 10.0,
            Event.TIMED, 15.0,
            Event.GIVEN_UP, 5.0,
            Event.TAKEN_BACK, 2.0);

    /** The default engine warns of each kernel that it leaves to Java. */
    private final Logger warnings = Logger.getLogger("dev.culebra");

    private final Javac javac = new Javac();

    @BeforeProperty
    void hideWarnings() {
        warnings.setLevel(Level.OFF);
    }

    @AfterProperty
    void showWarnings() {
        warnings.setLevel(null);
    }

    @Property(tries = 160, seed = "1914")
    void everyEngineAgreesWithTheJvm(@ForAll("programs") CompiledProgram program) {
        Comparison comparison = program.compare(Setup::all);
        assertNull(comparison.failure());
        SHARES.forEach((event, least) -> Statistics.label(event.name())
                .collect(comparison.events().contains(event))
                .coverage(programs -> programs.check(true).percentage(share -> share >= least)));
    }

    /** A run of javac costs as much as many programs do, so they are drawn in batches. */
    @Provide
    Arbitrary<CompiledProgram> programs() {
        return Arbitraries.fromGenerator(new RandomGenerator<>() {
            private @Nullable Iterator<CompiledProgram> drawn;

            @Override
            public Shrinkable<CompiledProgram> next(Random random) {
                if (drawn == null) {
                    LongStream numbers = new SplittableRandom(random.nextLong()).longs(0, 1_000_000_000);
                    drawn = javac.compile(numbers.mapToObj(Generator::generate).iterator(), PROGRAMS_PER_COMPILE);
                }
                return new ShrinkableProgram(new Shrinker(javac, drawn.next(), 0));
            }
        });
    }

    @Example
    void longRangesAreCutIntoParts() {
        checkUntil(Event.CUT, program -> {
            try (Inputs last = new Inputs(program.number(), Inputs.TRIALS - 1)) {
                return last.n > 9000 && program.tree().toString().contains("(Range.");
            }
        });
    }

    @Example
    void callsWithNewConstantsWait() {
        checkUntil(Event.WAITED, program -> program.tree().toString().contains("Jit.constant(i)"));
    }

    /** For an event that is too rare for the property to be sure to meet it. */
    private void checkUntil(Event event, Predicate<Program> isLikely) {
        Iterator<Program> likely = LongStream.range(0, 5000)
                .mapToObj(Generator::generate)
                .filter(isLikely)
                .iterator();
        for (Iterator<CompiledProgram> programs = javac.compile(likely, 2); programs.hasNext(); ) {
            CompiledProgram program = programs.next();
            Comparison comparison = program.compare(
                    (number, traits) -> List.of(Setup.all(number, traits).getLast()));
            assertNull(comparison.failure(), program::toString);
            if (comparison.events().contains(event)) return;
        }
        fail("no program led to " + event);
    }

    @Example
    void shrinkingKeepsOnlyWhatTheFailureNeeds() {
        Iterator<Program> large = LongStream.iterate(0, number -> number + 1)
                .mapToObj(Generator::generate)
                .filter(program ->
                        hasShift(program) && program.tree().toString().length() > 1500)
                .iterator();
        Program least = new Shrinker(javac, javac.compile(large, 1).next(), 0)
                .least(candidate -> hasShift(candidate.program()))
                .program();
        assertTrue(hasShift(least) && least.tree().toString().length() < 250, least.reproducer());
    }

    private static boolean hasShift(Program program) {
        return program.tree().toString().contains(">>>");
    }
}
