package dev.culebra;

import dev.culebra.engine.compile.Host;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.options.Tuning;
import java.util.function.LongSupplier;

/** Makes engines whose policy a test controls. */
public final class Engines {
    private Engines() {}

    /** A copy of an engine, with sites of its own, whose versions are hot after some calls and are timed by a clock. */
    public static Engine tuned(Engine engine, int hotCalls, LongSupplier nanos) {
        return new Engine(engine.options().withTuning(new Tuning(hotCalls, nanos)));
    }

    public static Options optionsOf(Engine engine) {
        return engine.options();
    }

    /** What a ceiling comes to on this machine. */
    public static Isa bestUnder(Isa ceiling) {
        return Isa.valueOf(Host.bestUnder(InstructionSet.valueOf(ceiling.name())).name());
    }
}
