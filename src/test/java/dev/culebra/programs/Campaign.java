package dev.culebra.programs;

import dev.culebra.programs.Comparison.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Checks the programs of consecutive numbers, and shrinks the first failure of each kind. */
final class Campaign {
    private static final int PROGRAMS_PER_COMPILE = 100;
    private static final Path REPRODUCERS = Path.of("target", "programs");

    private final Javac javac = new Javac();
    private final Map<String, Integer> failures = new TreeMap<>();
    private long checked;
    private long vectorised;

    void check(long first, long count) throws IOException {
        for (long start = first; start < first + count; start += PROGRAMS_PER_COMPILE) {
            List<Program> programs = LongStream.range(start, Math.min(start + PROGRAMS_PER_COMPILE, first + count))
                    .mapToObj(Generator::generate)
                    .toList();
            List<Subject> subjects = javac.load(programs);
            for (int k = 0; k < programs.size(); k++) check(programs.get(k), subjects.get(k));
            if (checked % 2000 == 0) System.out.println(this);
        }
    }

    private void check(Program program, Subject subject) throws IOException {
        Comparison comparison = comparison(program, subject);
        Failure failure = comparison.run();
        checked++;
        if (comparison.wasVectorised()) vectorised++;
        if (failure == null) return;
        System.out.println("Program " + program.number() + ": " + failure.kind());
        if (failures.merge(failure.kind(), 1, Integer::sum) == 1) report(program, failure.kind());
    }

    private void report(Program program, String kind) throws IOException {
        Shrinker shrinker = new Shrinker(javac, (candidate, subject) -> {
            Failure failure = comparison(candidate, subject).run();
            return failure != null && failure.kind().equals(kind);
        });
        Program least = shrinker.shrink(program);
        Failure failure =
                comparison(least, javac.load(List.of(least)).getFirst()).run();
        Path file = Files.createDirectories(REPRODUCERS).resolve("Program" + program.number() + ".java");
        Files.writeString(file, least.reproducer());
        System.out.println(
                least.reproducer().substring(Program.IMPORTS.length()) + failure + "\nSaved as " + file + "\n");
    }

    private static Comparison comparison(Program program, Subject subject) {
        return new Comparison(subject, program.number(), program.isApproximate());
    }

    /** How many programs failed, by kind of failure. */
    Map<String, Integer> failures() {
        return failures;
    }

    double shareVectorised() {
        return (double) vectorised / checked;
    }

    @Override
    public String toString() {
        int failed = failures.values().stream().mapToInt(Integer::intValue).sum();
        return "%d programs, %d vectorised, %d failed".formatted(checked, vectorised, failed);
    }
}
