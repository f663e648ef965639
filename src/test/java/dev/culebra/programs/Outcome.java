package dev.culebra.programs;

import dev.culebra.Engine;
import dev.culebra.JitException;
import dev.culebra.programs.Comparison.Failure;
import org.jspecify.annotations.Nullable;

/** What one trial of a program left: its inputs as they are afterwards, and its result or exception. */
record Outcome(Snapshot state, @Nullable Throwable thrown, Inputs inputs, Runner runner) {
    /** With no engine, the library has no part in the run. */
    static Outcome of(Subject subject, @Nullable Engine engine, long number, int trial) {
        try (Inputs in = new Inputs(number, trial)) {
            Runner runner = new Runner(engine, in);
            Object result;
            Throwable thrown = null;
            try {
                result = subject.run(runner, in);
            } catch (RuntimeException | Error e) {
                thrown = e;
                result = new Thrown(e);
            }
            Snapshot state = new Snapshot();
            state.add("result", result);
            // Other threads may have stored past the iteration that threw.
            if (thrown == null || !runner.isParallel()) in.addTo(state);
            return new Outcome(state, thrown, in, runner);
        }
    }

    @Nullable
    Failure compareWith(Outcome expected) {
        if (thrown instanceof JitException) return blame("refuses", thrown);
        if (thrown != null && Thrown.isCompilerFault(thrown)) return blame("fails to compile", thrown);
        String difference = expected.state.difference(state);
        if (difference == null) return null;
        String what = difference.contains("java.lang.")
                ? "an exception"
                : difference.contains("the same object")
                        ? "an identity"
                        : difference.startsWith("result") ? "a result" : "memory";
        return new Failure("differs in " + what, difference);
    }

    private static Failure blame(String verb, Throwable thrown) {
        Throwable cause = thrown;
        while (cause.getCause() != null) cause = cause.getCause();
        String message = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
        String kind = verb + ": " + cause.getClass().getSimpleName() + " " + message.replaceAll("\\d+", "N");
        return new Failure(kind.substring(0, Math.min(kind.length(), 120)), new Thrown(cause).withTrace());
    }
}
