package dev.culebra.translate.jdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.Serializable;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** A kernel that uses some class of the JDK, and is compared with what that class itself makes of a {@link Scene}. */
final class Trial {
    interface Code extends Serializable {
        @Nullable
        Object run(Scene s) throws Exception;
    }

    private static final String LEAVES = "cannot compile";

    /** Loops are entered again at their first pass. */
    private static final Engine ENGINE = Engines.tuned(Jit.engine().strict(), 1, System::nanoTime);

    private final Code code;
    private final Code compiled;
    private final String reason;
    private final String place;

    private Trial(Code code, String reason) {
        this.code = code;
        this.reason = reason;
        compiled = ENGINE.wrap(code);
        place = new Throwable().getStackTrace()[2].toString();
    }

    /** The kernel must need Java for nothing but throwing. */
    static Trial of(Code code) {
        return new Trial(code, "");
    }

    /** The kernel must be native, and have an exit whose reason says this. */
    static Trial leaving(String reason, Code code) {
        return new Trial(code, reason);
    }

    static void checkAll(List<Trial> trials, long seed) {
        List<String> failures = new ArrayList<>();
        for (Trial trial : trials) {
            try {
                trial.check(seed);
            } catch (AssertionError | RuntimeException failure) {
                failures.add(trial.place + ": " + failure.getMessage());
            }
        }
        assertTrue(failures.isEmpty(), () -> String.join("\n", failures));
    }

    private void check(long seed) {
        assertEquals(outcome(code, seed), outcome(compiled, seed));
        if (!reason.isEmpty()) return;
        Report report = Jit.explain(compiled);
        assertTrue(report.isNative() && !report.toString().contains(LEAVES), report::toString);
    }

    /** Checks that each kernel is native, and that its exits have the reason that was expected. */
    static void checkReasons(List<Trial> trials) {
        for (Trial trial : trials) {
            if (trial.reason.isEmpty()) continue;
            Report report = reportOf(trial.code);
            assertTrue(
                    report.isNative() && report.toString().contains(trial.reason), () -> trial.place + ": " + report);
        }
    }

    /** Runs the kernel on a scene that is not tiny, and gives its report. */
    static Report reportOf(Code code) {
        Code compiled = Jit.engine().strict().wrap(code);
        assertEquals(outcome(code, 1), outcome(compiled, 1));
        return Jit.explain(compiled);
    }

    /** Gives the message with which a strict engine refuses a kernel, having checked that the default one runs it well. */
    static String refusalOf(Code code) {
        Code lenient = Jit.engine().wrap(code);
        assertEquals(outcome(code, 1), outcome(lenient, 1));
        assertFalse(Jit.explain(lenient).isNative());
        return Jit.explain(lenient).reason();
    }

    /** Has Java take over in one of the kernels, at about one instruction in thirty. The salt picks both. */
    static void checkWithExits(List<Trial> trials, long salt) {
        Trial trial = trials.get(Math.floorMod(salt, trials.size()));
        LongPredicate places = place -> Long.hashCode((place ^ salt) * 0x9e3779b97f4a7c15L) % 30 == 0;
        Code compiled = Engines.forcingExits(ENGINE, places).wrap(trial.code);
        for (long seed = salt; seed - salt < 3; seed++)
            assertEquals(outcome(trial.code, seed), outcome(compiled, seed), trial.place);
    }

    static String outcome(Code code, long seed) {
        Scene scene = new Scene(seed);
        Object result;
        try {
            result = code.run(scene);
        } catch (NullPointerException e) {
            result = e.getClass();
        } catch (Exception e) {
            result = e;
        }
        if (result instanceof Buffer buffer)
            result = List.of(buffer, buffer.hashCode(), buffer.hasArray() ? buffer.arrayOffset() : -1);
        return Arrays.deepToString(new Object[] {result}) + scene.state();
    }
}
