package dev.culebra.bench;

import static dev.culebra.bench.Group.BRANCHY;
import static dev.culebra.bench.Group.CALLS;
import static dev.culebra.bench.Group.COMPILING;
import static dev.culebra.bench.Group.FORMULAS;
import static dev.culebra.bench.Group.LOOPING;
import static dev.culebra.bench.Group.MATH;
import static dev.culebra.bench.Group.PARALLEL;
import static dev.culebra.bench.Group.QUERIES;
import static dev.culebra.bench.Group.SCALAR;
import static dev.culebra.bench.Group.STARTUP;
import static dev.culebra.bench.Group.STRAIGHT;
import static dev.culebra.bench.Group.STREAMING;
import static dev.culebra.bench.Group.WORKLOADS;

import dev.culebra.workloads.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Every benchmark. To add one, write a method that makes its {@link Job}, and name it here. */
final class Catalog {
    /** The supplier makes the same data each time. */
    record Entry(Group group, String name, Supplier<Job> job) {}

    private Catalog() {}

    static List<Entry> all() {
        List<Entry> entries = new ArrayList<>(List.of(
                new Entry(STRAIGHT, "squares", VectorKernels::squares),
                new Entry(STRAIGHT, "blur", VectorKernels::blur),
                new Entry(STRAIGHT, "hash", VectorKernels::hash),
                new Entry(STRAIGHT, "matrix-multiply", VectorKernels::matrixMultiply),
                new Entry(BRANCHY, "dot", VectorKernels::dot),
                new Entry(BRANCHY, "brackets", VectorKernels::brackets),
                new Entry(BRANCHY, "filter", VectorKernels::filter),
                new Entry(BRANCHY, "gamma", VectorKernels::gamma),
                new Entry(LOOPING, "mandelbrot", VectorKernels::mandelbrot),
                new Entry(LOOPING, "collatz", VectorKernels::collatz),
                new Entry(LOOPING, "gcds", VectorKernels::gcds),
                new Entry(MATH, "black-scholes", MathKernels::blackScholes),
                new Entry(MATH, "haversine", MathKernels::haversine),
                new Entry(MATH, "softplus", MathKernels::softplus),
                new Entry(SCALAR, "fibonacci", ScalarKernels::fibonacci),
                new Entry(SCALAR, "edit-distance", ScalarKernels::editDistance),
                new Entry(SCALAR, "quicksort", ScalarKernels::quicksort),
                new Entry(SCALAR, "crc32", ScalarKernels::crc32),
                new Entry(FORMULAS, "formula-squares", Formulas::squares),
                new Entry(FORMULAS, "formula-wave", Formulas::wave),
                new Entry(QUERIES, "formula-filter", FormulaQueries::filter),
                new Entry(QUERIES, "formula-weighted-sum", FormulaQueries::weightedSum),
                new Entry(CALLS, "scalar-call", SmallCalls::scalarCall),
                new Entry(CALLS, "range-of-8", SmallCalls::tinyRange),
                new Entry(CALLS, "sum-of-128", SmallCalls::shortSum),
                new Entry(STREAMING, "stream-10m", () -> LargeJobs.stream(10_000_000)),
                new Entry(STREAMING, "stream-100m", () -> LargeJobs.stream(100_000_000)),
                new Entry(PARALLEL, "parallel-mandelbrot", LargeJobs::mandelbrot),
                new Entry(PARALLEL, "parallel-black-scholes", LargeJobs::blackScholes),
                new Entry(COMPILING, "compile-black-scholes", FreshLambda::job),
                new Entry(COMPILING, "compile-squares", Formulas::compileSquares),
                new Entry(COMPILING, "compile-wave", Formulas::compileWave),
                new Entry(STARTUP, "first-result", FreshJvm::job)));
        entries.addAll(ByteKernels.all());
        entries.addAll(NestJobs.all());
        entries.addAll(EverydayJobs.all());
        for (Supplier<Workload> make : Workload.all()) {
            entries.add(new Entry(WORKLOADS, make.get().getClass().getSimpleName(), () -> jobOf(make.get())));
        }
        entries.sort((a, b) -> a.group().compareTo(b.group()));
        return entries;
    }

    static Entry named(String name) {
        return all().stream()
                .filter(entry -> entry.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static Job jobOf(Workload workload) {
        workload.setUp(1);
        return new Job()
                .way(Contender.JAVA, workload::plain)
                .way(Contender.CULEBRA, workload::jitted)
                .within(workload.tolerance());
    }
}
