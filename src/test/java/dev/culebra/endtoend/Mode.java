package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The ways of running compiled code. Their engines are strict, so a test cannot pass by falling back to Java. */
enum Mode {
    INTERPRETER,
    AVX2,
    AVX512;

    /** A test that takes each mode in turn. */
    @ParameterizedTest
    @MethodSource("dev.culebra.endtoend.Mode#available")
    @Retention(RetentionPolicy.RUNTIME)
    @interface Each {}

    /** A CPU without AVX-512 would only run AVX2 again in that mode. */
    static List<Mode> available() {
        return Engines.bestUnder(Isa.AVX512) == Isa.AVX512 ? List.of(values()) : List.of(INTERPRETER, AVX2);
    }

    final Engine engine() {
        return Jit.engine().strict().isa(Isa.valueOf(name()));
    }

    /** Runs the test, and checks that its kernels were native. */
    List<Report> run(Consumer<Engine> test) {
        List<Report> reports = Jit.observe(() -> test.accept(engine()));
        assertFalse(reports.isEmpty(), "no kernel ran");
        for (Report report : reports) assertTrue(this == INTERPRETER || report.isNative(), report::toString);
        return reports;
    }

    /** As {@link #run}, and checks that each kernel has a vector loop. */
    void runVectorised(Consumer<Engine> test) {
        for (Report report : run(test)) assertTrue(report.lanes() > 1, report::toString);
    }
}
