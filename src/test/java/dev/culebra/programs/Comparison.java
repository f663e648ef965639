package dev.culebra.programs;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.TieringPolicy;
import dev.culebra.engine.site.Site;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one program on the JVM and on some engines, with every trial's inputs, and compares all that it leaves. */
public final class Comparison {
    /** Failures of one {@code kind} probably have one cause. */
    record Failure(String kind, String details) {
        @Override
        public String toString() {
            return kind + "\n" + details;
        }
    }

    // The default engine goes through the trials several times, to give its policy enough calls.
    private static final int ROUNDS = 3;
    private static final int RIGGED_ROUNDS = 9;

    private final Supplier<Subject> copies;
    private final Subject subject;
    private final long number;
    private final Set<Trait> traits;
    private final @Nullable Outcome[] expected = new Outcome[Inputs.TRIALS];
    private final Set<Event> events = EnumSet.noneOf(Event.class);
    private @Nullable Failure failure;

    Comparison(Supplier<Subject> copies, long number, Set<Trait> traits, List<Setup> setups) {
        this.copies = copies;
        this.subject = copies.get();
        this.number = number;
        this.traits = traits;
        if (traits.contains(Trait.REFUSABLE)) events.add(Event.REFUSABLE);
        for (Setup setup : setups) if (failure == null) failure = run(setup);
        if (events.containsAll(Set.of(Event.REFUSABLE, Event.NATIVE))) events.add(Event.REFUSABLE_BUT_NATIVE);
    }

    /** What a reproducer's {@code main} calls. */
    public static void print(Class<? extends Subject> program, long number, Trait... traits) {
        Supplier<Subject> copies = () -> Copy.of(program.getName(), program.getClassLoader()::getResourceAsStream);
        Comparison comparison = new Comparison(copies, number, Set.of(traits), Setup.all(number, Set.of(traits)));
        System.out.println(Objects.toString(comparison.failure, "All engines agree with the JVM."));
    }

    /** The first that was found, if any was. */
    @Nullable
    Failure failure() {
        return failure;
    }

    Set<Event> events() {
        return events;
    }

    private @Nullable Failure run(Setup setup) {
        JumpingClock clock = new JumpingClock(number);
        Engine engine = setup.engine(clock);
        boolean isLazy = traits.contains(Trait.LAZY);
        boolean isApproximate = traits.contains(Trait.APPROXIMATE);
        Subject tested = isLazy ? copies.get() : subject;
        // The default engine may take the bits of Math.exp from Java or from native code, but must keep to its choice.
        @Nullable Outcome[] oracle = isApproximate && !setup.isStrict() ? new Outcome[Inputs.TRIALS] : expected;
        List<Report> reports = new ArrayList<>();
        int rounds = setup.isStrict() ? 1 : clock.isRigged ? RIGGED_ROUNDS : ROUNDS;
        Site site = null;
        for (int step = 0; step < rounds * Inputs.TRIALS; step++) {
            int trial = step % Inputs.TRIALS;
            // The last trial may be a long one, and the interpreter is slow.
            if (setup.isa() == Isa.INTERPRETER && trial == Inputs.TRIALS - 1) continue;
            // A crash report names the thread.
            Thread.currentThread().setName("program " + number + ", " + setup + ", step " + step);
            if (isLazy || (oracle[trial] == null && !isApproximate)) {
                oracle[trial] = Outcome.of(subject, null, number, trial);
            }
            int readings = clock.readings();
            boolean wasHot = site != null && site.selector.isHot() && site.policy.champion() == Route.NATIVE;
            // An observed call is never hot or timed, so few are observed.
            boolean isObserved = step == 0 || (!setup.isStrict() && step == Inputs.TRIALS - 1);
            Outcome actual =
                    isObserved ? observe(tested, engine, trial, reports) : Outcome.of(tested, engine, number, trial);
            if (site == null)
                site = Engines.siteOf(Objects.requireNonNull(actual.runner().function()), engine);
            if (wasHot && !isObserved && !reports.isEmpty()) events.add(Event.HOT);
            if (site != null && !setup.isStrict()) notePolicy(site.policy, clock, readings, actual);
            if (site != null && site.java.isTuned()) events.add(Event.TUNED);
            if (actual.thrown() instanceof JitException && traits.contains(Trait.REFUSABLE)) continue;
            if (oracle[trial] == null) oracle[trial] = actual;
            Failure found = actual.compareWith(oracle[trial]);
            if (found == null && isObserved && setup.isStrict()) found = checkNative(setup, reports);
            if (found != null) {
                String where = "%s, step %d\n%s\n".formatted(setup, step, actual.inputs());
                return new Failure(setup.name() + " " + found.kind, where + found.details);
            }
        }
        return null;
    }

    private Outcome observe(Subject tested, Engine engine, int trial, List<Report> reports) {
        Outcome[] outcome = new Outcome[1];
        for (Report report : Jit.observe(() -> outcome[0] = Outcome.of(tested, engine, number, trial))) {
            if (report.reason().contains("pay for compiling")) events.add(Event.WAITED);
            if (!report.isNative()) continue;
            reports.add(report);
            events.add(Event.NATIVE);
            if (report.toString().contains("(taken ")) events.add(Event.LEFT);
            if (report.lanes() > 1) events.add(Event.VECTORISED);
        }
        return outcome[0];
    }

    /** A strict engine never falls back silently, and this checks that against the reports too. */
    private @Nullable Failure checkNative(Setup setup, List<Report> reports) {
        // A kernel that compiles is still not reported as native if it leaves for Java at every index.
        if (traits.contains(Trait.REFUSABLE)) return null;
        return setup.isa() != Isa.INTERPRETER && reports.isEmpty() ? new Failure("is not native", "") : null;
    }

    private void notePolicy(TieringPolicy policy, JumpingClock clock, int readingsBefore, Outcome outcome) {
        clock.watch(policy);
        int readings = clock.readings() - readingsBefore;
        events.add(Event.DEFAULT_ENGINE);
        if (policy.isInHeat()) events.add(Event.TIMED);
        if (readings >= 4 && outcome.runner().isLongRange()) events.add(Event.CUT);
        if (policy.champion() == Route.JAVA) events.add(Event.GIVEN_UP);
        else if (events.contains(Event.GIVEN_UP)) events.add(Event.TAKEN_BACK);
    }
}
