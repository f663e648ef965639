package dev.culebra.bench;

import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A timing that restores the data before each run. JMH then reads the clock twice for each, so a run must not be short. */
@State(Scope.Thread)
public class FreshDataTiming extends Timing {
    @Setup(Level.Invocation)
    public void reset() {
        job.reset();
    }
}
