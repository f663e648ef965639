package dev.culebra.programs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.culebra.programs.Comparison.Failure;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.LongStream;

/**
 * Checks the programs of consecutive numbers, and shrinks the first failure of each kind. {@code .ci/campaign} starts
 * it, and starts it again after a program that ends the JVM.
 */
final class Campaign {
    private static final int PROGRAMS_PER_COMPILE = 250;
    private static final int PROGRAMS_PER_SUMMARY = 2000;
    private static final int MAX_REPRODUCERS = Integer.getInteger("programs.reproducers", 20);
    private static final int SLOW_MILLIS = 2000;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Path REPRODUCERS = Path.of("target", "programs");
    /** The default engine warns of each kernel that it leaves to Java. */
    private static final Logger WARNINGS = Logger.getLogger("dev.culebra");

    private final Javac javac = new Javac();
    private final Set<String> kindsOfFailure = new HashSet<>();
    private final Map<Event, Integer> events = new EnumMap<>(Event.class);
    private long checked;

    private Campaign() {}

    /** Takes the first number, the number after the last, and a file in which to keep the number being checked. */
    public static void main(String[] arguments) throws IOException {
        WARNINGS.setLevel(Level.OFF);
        Campaign campaign = new Campaign();
        LongStream numbers = LongStream.range(Long.parseLong(arguments[0]), Long.parseLong(arguments[1]));
        Iterator<CompiledProgram> programs =
                campaign.javac.compile(numbers.mapToObj(Generator::generate).iterator(), PROGRAMS_PER_COMPILE);
        try (RandomAccessFile progress = new RandomAccessFile(arguments[2], "rw")) {
            while (programs.hasNext()) {
                CompiledProgram next = programs.next();
                progress.seek(0);
                progress.write((next.program().number() + "\n").getBytes(US_ASCII));
                campaign.check(next);
                if (campaign.checked % PROGRAMS_PER_SUMMARY == 0 || !programs.hasNext()) campaign.summarise();
            }
        }
    }

    private void check(CompiledProgram compiled) throws IOException {
        Program program = compiled.program();
        long start = THREADS.getCurrentThreadCpuTime();
        Comparison comparison = compiled.compare(Setup::few);
        long millis = (THREADS.getCurrentThreadCpuTime() - start) / 1_000_000;
        if (millis > SLOW_MILLIS) System.out.println("Program " + program.number() + " took " + millis + " ms");
        checked++;
        for (Event event : comparison.events()) events.merge(event, 1, Integer::sum);
        Failure failure = comparison.failure();
        if (failure == null) return;
        System.out.println("Program " + program.number() + " failed: " + failure.kind());
        if (kindsOfFailure.add(failure.kind()) && kindsOfFailure.size() <= MAX_REPRODUCERS)
            report(compiled, failure.kind());
    }

    private void report(CompiledProgram compiled, String kind) throws IOException {
        CompiledProgram least = new Shrinker(javac, compiled, 0).least(candidate -> {
            Failure failure = candidate.compare(Setup::few).failure();
            return failure != null && failure.kind().equals(kind);
        });
        Path file = Files.createDirectories(REPRODUCERS)
                .resolve("Program" + least.program().number() + ".java");
        Files.writeString(file, least.toString());
        System.out.print(least.toString().substring(Program.IMPORTS.length()));
        System.out.println(least.compare(Setup::all).failure() + "\nSaved as " + file + "\n");
    }

    private void summarise() {
        long millis =
                ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
        System.out.println(checked + " programs in " + millis / 1000 + " s of CPU time: " + events);
    }
}
