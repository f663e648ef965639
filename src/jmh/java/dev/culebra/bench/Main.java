package dev.culebra.bench;

import dev.culebra.engine.compile.Host;
import dev.culebra.engine.options.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * Runs the benchmarks whose name or group matches the argument, a regular expression, and writes the tables and the
 * chart to target/bench. With no argument it runs them all and also rewrites the figures in docs/performance.md.
 */
public final class Main {
    private static final Path OUTPUT = Path.of("target", "bench"), LOG = OUTPUT.resolve("jmh.log");
    private static final Path PAGE = Path.of("docs", "performance.md"), CHART = Path.of("docs", "performance.svg");
    private static final Path PLOT = Path.of("docs", "formula-rows.svg");
    private static final String MARKER = "<!-- `mvn -q -Pbench` writes everything below this line. -->\n";
    private static final int WARM_UP_ITERATIONS = 4, ITERATIONS = 12;

    private Main() {}

    public static void main(String[] args) throws IOException {
        String filter = String.join("|", args);
        Pattern pattern = Pattern.compile(filter, Pattern.CASE_INSENSITIVE);
        boolean sweeps = pattern.matcher("fresh-formulas").find();
        List<Catalog.Entry> chosen = choose(pattern, sweeps);
        List<String> compilers = NativePeers.build();
        List<Result> results = new ArrayList<>();
        for (Catalog.Entry entry : chosen) {
            System.out.printf("[%3d/%d] %-32s", results.size() + 1, chosen.size(), entry.name());
            results.add(measure(entry));
        }
        String fresh =
                sweeps ? FreshFormulas.measure(filter.isEmpty() ? PLOT : OUTPUT.resolve(PLOT.getFileName())) : "";
        String figures = "\n" + environment(compilers) + Tables.of(results) + fresh, chart = Chart.of(results);
        System.out.println(figures);
        write(OUTPUT.resolve("results.md"), figures);
        write(OUTPUT.resolve("results.svg"), chart);
        if (filter.isEmpty()) {
            String page = Files.readString(PAGE);
            if (!page.contains(MARKER)) fail(PAGE + " has lost the line " + MARKER);
            write(PAGE, page.substring(0, page.indexOf(MARKER)) + MARKER + figures);
            write(CHART, chart);
        }
    }

    private static List<Catalog.Entry> choose(Pattern pattern, boolean mayBeNone) {
        List<Catalog.Entry> chosen = Catalog.all().stream()
                .filter(entry -> pattern.matcher(entry.name()).find()
                        || pattern.matcher(entry.group().key()).find())
                .toList();
        if (chosen.isEmpty() && !mayBeNone) {
            fail("no benchmark matches '" + pattern + "'; there are "
                    + Catalog.all().stream().map(Catalog.Entry::name).toList());
        }
        return chosen;
    }

    private static Result measure(Catalog.Entry entry) {
        Map<Contender, Double> nanos = new EnumMap<>(Contender.class);
        for (Contender contender : List.copyOf(entry.job().get().contenders())) {
            System.out.print("  " + contender.title + " ");
            try {
                nanos.put(contender, leastNanos(entry, contender));
            } catch (RunnerException e) {
                fail("\n" + entry.name() + " failed for " + contender.title + "; " + LOG + " says why");
            }
            System.out.print(Result.time(nanos.get(contender)));
        }
        System.out.println();
        return new Result(entry.group(), entry.name(), nanos);
    }

    private static double leastNanos(Catalog.Entry entry, Contender contender) throws RunnerException {
        Group group = entry.group();
        var options = new OptionsBuilder()
                .include((group.isEveryday() ? FreshDataTiming.class : Timing.class).getName())
                .param("name", entry.name())
                .param("contender", contender.name())
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                // The warm-up must go all round the young generation, or whatever allocates is timed on page faults.
                .jvmArgsAppend("-Xms2g", "-Xmx2g", "-Xmn96m", "-Dculebra.strict=" + !group.isEveryday())
                .warmupIterations(WARM_UP_ITERATIONS)
                .warmupTime(TimeValue.milliseconds(group.warmUpMillis(contender) / WARM_UP_ITERATIONS))
                .measurementIterations(ITERATIONS)
                .measurementTime(TimeValue.milliseconds(group.iterationMillis))
                .shouldFailOnError(true)
                .output(LOG.toString());
        return new Runner(options.build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics()
                .getMin();
    }

    private static String environment(List<String> compilers) throws IOException {
        List<String> cpu = Files.readAllLines(Path.of("/proc/cpuinfo"));
        return """
                - Processor: %s (family %s, model %s), %d cores; Culebra used %s.
                - JDK: %s %s, on %s.
                - Native peers: %s.
                """.formatted(
                        field(cpu, "model name"),
                        field(cpu, "cpu family"),
                        field(cpu, "model"),
                        Runtime.getRuntime().availableProcessors(),
                        Host.bestUnder(Settings.CEILING),
                        System.getProperty("java.vendor"),
                        Runtime.version(),
                        System.getProperty("os.name"),
                        compilers.isEmpty() ? "none installed" : String.join("; ", compilers));
    }

    private static String field(List<String> lines, String name) {
        return lines.stream()
                .map(line -> line.split("\\s*:\\s*", 2))
                .filter(parts -> parts[0].equals(name))
                .map(parts -> parts[1])
                .findFirst()
                .orElse("unknown");
    }

    private static void write(Path file, String text) throws IOException {
        Files.writeString(file, text);
        System.out.println("Wrote " + file);
    }

    private static void fail(String message) {
        System.err.println(message);
        System.exit(1);
    }
}
