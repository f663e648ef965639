import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.DoubleSupplier;

/**
 * Runs scripts on an ordinary bytecode interpreter, first under HotSpot and then through Culebra, and prints both times.
 *
 * <pre>./culebra run examples/script/Main.java examples/script/*.script</pre>
 */
public class Main {
    /** The best run counts, which leaves out both compilers' warm-up. */
    private static final int RUNS = 5;

    private record Timed(double result, double millis) {}

    public static void main(String[] files) {
        if (files.length == 0) fail(2, "usage: Main.java FILE.script...");
        for (String file : files) {
            try {
                compare(file, Script.compile(Files.readString(Path.of(file))));
            } catch (ScriptException e) {
                fail(1, file + ":" + e.getMessage());
            } catch (IOException e) {
                fail(1, file + ": cannot read it: " + e);
            } catch (StackOverflowError e) {
                fail(1, file + ": the script nests or recurses too deeply");
            }
        }
    }

    private static void compare(String file, Script script) {
        DoubleSupplier compiled = script.compiledBy(Jit.engine());
        Timed plain = time(script::run);
        Timed fast = time(compiled);
        Report report = Jit.explain(compiled);
        System.out.println(file);
        System.out.printf("  interpreted %10.2f ms   result %s%n", plain.millis, plain.result);
        System.out.printf("  Culebra     %10.2f ms   result %s%n", fast.millis, fast.result);
        if (report.isNative()) {
            long compiling = report.compileTime().toMillis();
            System.out.printf("  %.1f times as fast, after %d ms to compile%n", plain.millis / fast.millis, compiling);
        } else {
            System.out.println("  not compiled: " + report.reason());
        }
    }

    private static Timed time(DoubleSupplier script) {
        double result = 0;
        long best = Long.MAX_VALUE;
        for (int run = 0; run < RUNS; run++) {
            long start = System.nanoTime();
            result = script.getAsDouble();
            best = Math.min(best, System.nanoTime() - start);
        }
        return new Timed(result, best / 1e6);
    }

    private static void fail(int status, String message) {
        System.err.println(message);
        System.exit(status);
    }
}
