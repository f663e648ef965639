package dev.culebra;

import dev.culebra.engine.compare.Trial;
import dev.culebra.engine.compile.Host;
import dev.culebra.engine.compile.WrappedLambdas;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.options.Tuning;
import dev.culebra.engine.site.Site;
import dev.culebra.engine.site.SiteTable;
import java.lang.reflect.Field;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Makes engines whose policy a test controls. */
public final class Engines {
    private Engines() {}

    /** A copy of an engine, with sites of its own, whose versions are hot after some calls and are timed by a clock. */
    public static Engine tuned(Engine engine, int hotCalls, LongSupplier nanos) {
        return new Engine(engine.options().withTuning(new Tuning(hotCalls, nanos, null)));
    }

    /** A copy of an engine whose code leaves for Java at the instructions that a predicate picks by a hash of their place. */
    public static Engine forcingExits(Engine engine, LongPredicate places) {
        Tuning tuning = engine.options().tuning();
        return new Engine(engine.options().withTuning(new Tuning(tuning.hotCalls(), tuning.clock(), places)));
    }

    public static Comparison comparisonOf(Trial trial) {
        return new Comparison(trial);
    }

    public static Options optionsOf(Engine engine) {
        return engine.options();
    }

    /** The site that a {@link #tuned} engine has made for a wrapped function, or for a lambda that it has run. */
    public static @Nullable Site siteOf(Object function, Engine engine) {
        Object wrapper = WrappedLambdas.of(function.getClass());
        if (wrapper != null) return (Site) read(wrapper.getClass(), "site", wrapper);
        Object node = ((ClassValue<?>) read(SiteTable.class, "BY_CLASS", null)).get(function.getClass());
        for (; node != null; node = read(SiteTable.class, "next", node)) {
            if (read(SiteTable.class, "site", node) instanceof Site site && site.options.equals(engine.options())) {
                return site;
            }
        }
        return null;
    }

    private static @Nullable Object read(Class<?> owner, String name, @Nullable Object object) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(object);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** What a ceiling comes to on this machine. */
    public static Isa bestUnder(Isa ceiling) {
        return Isa.valueOf(
                Host.bestUnder(InstructionSet.valueOf(ceiling.name())).name());
    }
}
