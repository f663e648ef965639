package dev.culebra;

import dev.culebra.engine.Tuning;
import java.util.function.LongSupplier;

/** Makes engines whose policy a test controls. */
public final class Engines {
    private Engines() {}

    /** A copy of an engine, with sites of its own, whose versions are hot after some calls and are timed by a clock. */
    public static Engine tuned(Engine engine, int hotCalls, LongSupplier nanos) {
        return new Engine(engine.options().withTuning(new Tuning(hotCalls, nanos)));
    }
}
