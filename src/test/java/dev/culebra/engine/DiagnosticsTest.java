package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.Report;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntUnaryOperator;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Settings, the trace, flight recorder events, the perf map and {@code observe}. */
class DiagnosticsTest {
    /** Compiles, fails an assumption, leaves native code and falls back. */
    static final class Program {
        private static volatile int shared;

        private Program() {}

        public static void main(String[] arguments) {
            IntUnaryOperator divide = Jit.engine().strict().wrap(x -> 60 / (x - 1));
            IntUnaryOperator scale = Jit.engine().strict().wrap(x -> Jit.constant(x) * 3);
            assert scale.applyAsInt(1) + scale.applyAsInt(2) == 9;
            try {
                shared = divide.applyAsInt(1);
            } catch (ArithmeticException expected) {
                Jit.run(() -> shared = 1);
            }
            System.out.println(
                    Jit.engine() + " in process " + ProcessHandle.current().pid());
        }
    }

    @Test
    void theEnvironmentTurnsTheTraceOn() throws Exception {
        String output =
                OwnJvm.run(Program.class, Map.of("CULEBRA_LOG", "asm", "CULEBRA_ISA", "AVX2"), OwnJvm.NATIVE_ACCESS);
        for (String line : List.of(
                "compiled applyAsInt at DiagnosticsTest.java:", "failed assumption", "exit from", "fallback for")) {
            assertTrue(output.contains("[culebra] " + line), output);
        }
        assertTrue(output.contains("idiv") && output.contains("isa=AVX2"), output);
    }

    @Test
    void aPropertyComesBeforeTheEnvironmentAndABadValueIsNamed() throws Exception {
        String output = OwnJvm.run(
                Program.class,
                Map.of("CULEBRA_ISA", "avx2"),
                "-Dculebra.isa=interpreter",
                "-Dculebra.log=ir",
                "-Dculebra.strict=yes",
                "--limit-modules=java.base,jdk.unsupported");
        assertTrue(output.contains("Engine[isa=INTERPRETER]") && output.contains("as translated"), output);
        assertTrue(output.contains("Ignoring culebra.strict=yes"), output);
        assertFalse(output.contains("restricted method"), output);
    }

    @Test
    void thePerfMapNamesCode() throws Exception {
        String output = OwnJvm.run(Program.class, OwnJvm.NATIVE_ACCESS, "-Dculebra.perfmap=true");
        String folder = OS.WINDOWS.isCurrentOs() ? System.getProperty("java.io.tmpdir") : "/tmp";
        Path map = Path.of(folder, "perf-" + output.replaceAll("(?s).* in process (\\d+).*", "$1") + ".map");
        List<String> lines = Files.readAllLines(map);
        Files.delete(map);
        assertEquals(3, lines.size());
        for (String line : lines) assertTrue(line.matches("\\p{XDigit}+ \\p{XDigit}+ culebra: .*"), line);
    }

    @Test
    void theFlightRecorderGetsEachKindOfEvent(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("events.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            Kernels.warnings(() -> Program.main(new String[0]));
            recording.dump(file);
        }
        Set<String> kinds = new TreeSet<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            String name = event.getEventType().getName();
            if (name.startsWith("dev.culebra.") && event.getString("kernel").contains("DiagnosticsTest"))
                kinds.add(name);
        }
        assertEquals(
                "[dev.culebra.Compile, dev.culebra.Exit, dev.culebra.FailedAssumption, dev.culebra.Fallback]",
                kinds.toString());
    }

    @Test
    void observeSeesThisThreadsKernelsOnceEachAndNests() {
        IntUnaryOperator f = Jit.wrap(x -> x + 1);
        IntUnaryOperator g = Jit.wrap(x -> x * 7);
        IntUnaryOperator elsewhere = Jit.wrap(x -> x - 1);
        List<Report> reports = Jit.observe(() -> {
            assertEquals(2, f.applyAsInt(f.applyAsInt(0)));
            assertEquals(1, Jit.observe(() -> assertEquals(7, g.applyAsInt(1))).size());
            assertEquals(
                    0,
                    CompletableFuture.supplyAsync(() -> elsewhere.applyAsInt(1), Thread::startVirtualThread)
                            .join());
        });
        assertEquals(
                List.of(Jit.explain(f).assembly(), Jit.explain(g).assembly()),
                reports.stream().map(Report::assembly).toList());
    }
}
