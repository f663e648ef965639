package dev.culebra.bench;

import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What JMH runs: one contender at one job, in a JVM of its own, checked before and after it is timed. */
@State(Scope.Thread)
public class Timing {
    @Param("squares")
    public String name;

    @Param("CULEBRA")
    public Contender contender;

    private Object expected;
    Job job;
    private Supplier<Object> way;

    @Setup
    public void setUp() {
        Supplier<Job> make = Catalog.named(name).job();
        // From a job of its own, so that plain Java's result is not already lying in the contender's array.
        expected = make.get().outcome(Contender.JAVA);
        job = make.get();
        way = job.way(contender);
        check();
    }

    @TearDown
    public void check() {
        job.check(contender, expected);
    }

    @Benchmark
    public Object run() {
        return way.get();
    }
}
