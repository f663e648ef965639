package dev.culebra.workloads;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Named.named;

import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadTest {
    /** A site's further constants are compiled only once they have done enough work in Java. */
    private static final int MAX_RUNS = 10_000;

    static Stream<Named<Supplier<Workload>>> workloads() {
        return Workload.all().stream().map(make -> named(make.get().getClass().getSimpleName(), make));
    }

    /** Separate instances, so that scratch arrays filled by one way cannot hide a kernel that the other skipped. */
    @ParameterizedTest
    @MethodSource("workloads")
    void givesJavasResultNatively(Supplier<Workload> make) {
        Workload plain = make.get(), jitted = make.get();
        plain.setUp(1);
        jitted.setUp(1);
        Object expected = plain.plain();
        Runnable checked = () -> Checks.same(expected, jitted.jitted(), plain.tolerance());
        List<String> inJava;
        int runs = 0;
        do {
            List<Report> reports = Jit.observe(checked);
            assertFalse(reports.isEmpty());
            inJava = reports.stream()
                    .filter(report -> !report.isNative())
                    .map(Report::reason)
                    .toList();
        } while (!inJava.isEmpty() && ++runs < MAX_RUNS);
        assertEquals(List.of(), inJava);
    }
}
