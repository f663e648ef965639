package dev.culebra.programs;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import dev.culebra.engine.Machine;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one program in every mode on every trial's inputs, and compares results, exceptions and memory. */
public final class Comparison {
    /** Failures of one {@code kind} probably have one cause. */
    record Failure(String kind, String details) {
        @Override
        public String toString() {
            return kind + "\n" + details;
        }
    }

    private record Outcome(Object result, Map<String, Object> memory, boolean parallel, String inputs) {}

    /** The interpreter goes first: if it is wrong too, the fault is ahead of the back end. */
    private static final List<Isa> MODES = Stream.of(Isa.INTERPRETER, Isa.AVX2, Isa.AVX512)
            .map(Machine::isaUnder)
            .distinct()
            .toList();

    private final Subject subject;
    private final long number;
    private final boolean approximate;
    private boolean vectorised;

    Comparison(Subject subject, long number, boolean approximate) {
        this.subject = subject;
        this.number = number;
        this.approximate = approximate;
    }

    /** What a reproducer's {@code main} calls. */
    public static void print(Subject subject, long number, boolean approximate) {
        System.out.println(Objects.toString(new Comparison(subject, number, approximate).run(), "All modes agree."));
    }

    boolean wasVectorised() {
        return vectorised;
    }

    @Nullable
    Failure run() {
        for (int trial = 0; trial < Inputs.TRIALS; trial++) {
            Outcome expected = approximate ? null : outcome(null, trial);
            for (Isa mode : MODES) {
                // The last trial may be a long one, and the interpreter is slow.
                if (mode == Isa.INTERPRETER && trial == Inputs.TRIALS - 1) continue;
                // A crash report names the thread.
                Thread.currentThread().setName("program " + number + " " + mode + " trial " + trial);
                Engine engine = Jit.engine().strict().isa(mode);
                Outcome actual = trial == 0 && mode != Isa.INTERPRETER ? observed(engine) : outcome(engine, trial);
                if (actual.result instanceof Thrown(JitException refusal)) return refused(mode, refusal, actual);
                if (expected == null) expected = actual;
                Failure failure = compare(mode, expected, actual);
                if (failure != null) return failure;
            }
        }
        return null;
    }

    /** A strict engine never falls back silently; the first trial checks that against the reports too. */
    private Outcome observed(Engine engine) {
        Outcome[] outcome = new Outcome[1];
        List<Report> reports = Jit.observe(() -> outcome[0] = outcome(engine, 0));
        if (outcome[0].result instanceof Thrown(JitException _)) return outcome[0];
        if (reports.isEmpty() || !reports.stream().allMatch(Report::isNative)) {
            return new Outcome("not native: " + reports, Map.of(), false, outcome[0].inputs);
        }
        vectorised |= reports.getFirst().lanes() > 1;
        return outcome[0];
    }

    private Outcome outcome(@Nullable Engine engine, int trial) {
        try (Inputs in = new Inputs(number, trial)) {
            Runner runner = new Runner(engine, in);
            Object result;
            try {
                result = subject.run(runner, in);
            } catch (RuntimeException | Error e) {
                result = new Thrown(e);
            }
            return new Outcome(result, in.contents(), runner.ranInParallel(), in.toString());
        }
    }

    private static Failure refused(Isa mode, JitException refusal, Outcome outcome) {
        Throwable cause = refusal;
        while (cause.getCause() != null) cause = cause.getCause();
        String message = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        String kind = mode + " refuses: " + cause.getClass().getSimpleName() + " " + message.replaceAll("\\d+", "N");
        return new Failure(kind.substring(0, Math.min(kind.length(), 130)), outcome.inputs + "\n" + describe(cause));
    }

    private static @Nullable Failure compare(Isa mode, Outcome expected, Outcome actual) {
        if (!Objects.deepEquals(expected.result, actual.result)) {
            String details = actual.inputs + "\nresult" + difference(expected.result, actual.result);
            boolean thrown = details.contains("java.lang.");
            return new Failure(mode + (thrown ? " differs in an exception" : " differs in a result"), details);
        }
        // Other threads may have stored past the iteration that threw.
        if (actual.parallel && actual.result instanceof Thrown) return null;
        for (String name : expected.memory.keySet()) {
            if (!Objects.deepEquals(expected.memory.get(name), actual.memory.get(name))) {
                String details = name + difference(expected.memory.get(name), actual.memory.get(name));
                return new Failure(
                        mode + " differs in memory", actual.inputs + "\n" + details + "\nresult " + actual.result);
            }
        }
        return null;
    }

    private static String difference(Object expected, Object actual) {
        if (expected.getClass().isArray() && expected.getClass() == actual.getClass()) {
            for (int k = 0; k < Math.min(Array.getLength(expected), Array.getLength(actual)); k++) {
                Object wanted = Array.get(expected, k);
                Object got = Array.get(actual, k);
                if (!Objects.deepEquals(wanted, got)) return "[" + k + "]" + difference(wanted, got);
            }
            return ".length" + difference(Array.getLength(expected), Array.getLength(actual));
        }
        return " should be " + expected + ", is " + (actual instanceof Thrown(Throwable e) ? describe(e) : actual);
    }

    private static String describe(Throwable exception) {
        StringBuilder text = new StringBuilder(exception.toString());
        text.setLength(Math.min(text.length(), 600));
        StackTraceElement[] trace = exception.getStackTrace();
        for (int k = 0; k < Math.min(trace.length, 6); k++)
            text.append("\n  at ").append(trace[k]);
        return text.toString();
    }
}
