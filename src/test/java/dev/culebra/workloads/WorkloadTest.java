package dev.culebra.workloads;

import static org.junit.jupiter.api.Named.named;

import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadTest {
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
        Checks.runsNatively(() -> Checks.same(plain.plain(), jitted.jitted(), plain.tolerance()));
    }
}
