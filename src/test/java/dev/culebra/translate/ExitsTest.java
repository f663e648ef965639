package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.agreesWithExits;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.binding.Exit;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;

/** Exceptions after a store, which Java must build, and paths that Java must redo. */
class ExitsTest {
    private static final class Fault extends Exception {
        private static final long serialVersionUID = 1;

        private Fault(String format, Object... details) {
            super(String.format(format, details));
        }
    }

    record Point(int x, char name) {}

    @Test
    void implicitExceptionsHaveJavasMessages() {
        agrees((n, d) -> (d.out[0] = d.count = 1) + d.ints[n] / (n - 2) + d.longs[0] % (n - 3));
        agrees((n, d) -> (d.out[0] = 1) + new int[n - 1].length + (n > 7 ? d.missing[0] : 0));
        agrees(d -> d.extra = new Point(1, 'a'), (n, d) -> (d.out[0] = 1) + (n > 3 ? (Integer) d.extra : 0));
        agrees(d -> d.extra = 1L, (n, d) -> (d.out[0] = 1) + (n > 3 ? (Integer) d.extra : 0));
    }

    @Test
    void theJdksChecksThrowTheirOwnExceptions() {
        agrees((n, d) -> {
            d.out[0] = 1;
            return switch (n) {
                case -1, 0 -> Math.floorMod(5, n) + Objects.checkIndex(n, 0);
                case 1, 2 -> Math.multiplyExact(Long.MAX_VALUE / 2 + 1, (long) n);
                case 3, 4 -> Math.addExact(Integer.MAX_VALUE - 3, n) + Math.clamp(1, n, 0);
                case 5 -> Objects.checkFromToIndex(n, 4, 9);
                case 7 -> Math.toIntExact(d.longs[2]);
                default -> Objects.requireNonNull(d.next, "next").count;
            };
        });
    }

    static void require(boolean condition, String message) {
        if (!condition) throw new IllegalStateException(message);
    }

    @Test
    void anyMessageCanFollowAStore() {
        agrees((n, d) -> {
            for (int i = 0; i < n; i++) {
                d.out[i] = d.count += i;
                Point point = new Point(i, (char) ('a' + i));
                long[] pair = {i, d.longs[2]};
                require(n != 2, "n is " + n + ", " + (i > 0) + point.name() + 0.5f * i);
                assert n != 3 : "three at " + i;
                if (n == 4) throw new Fault("%s %s %d", point, Arrays.toString(pair), d.count * 2L + d.out[i]);
                if (n == 5 && i == 3) throw new Fault(i % 2 == 0 ? "even %s" : "odd %s", Arrays.toString(d.rows[i]));
                if (n == 7 && i == 1) throw new RuntimeException(new Fault("%.1f", 7 / (i - 1) % 2.5));
                if (i == 6)
                    throw new Fault(new StringBuilder()
                            .append(point.name())
                            .append(d.count++ % 2.5)
                            .toString());
            }
            return d.count;
        });
    }

    @Test
    void aMessageMayComeFromALoopOrALambda() {
        Oracle.leaves("a new java.lang.StringBuilder", (n, d) -> {
            d.out[0] = 1;
            Objects.requireNonNull(n == 1 ? null : d, () -> "at " + n + " of " + d.ints.length);
            if (n < 3) return 0;
            StringBuilder seen = new StringBuilder();
            for (int i = 0; i < n; i++) seen.append(d.ints[i]);
            throw new IllegalStateException(seen.toString());
        });
    }

    @Test
    void aRarePathMayLogBeforeOrAfterAStore() {
        List<String> log = new ArrayList<>();
        Translation translation = agreesWithExits(d -> {}, (n, d) -> {
            d.count++;
            if (n == 3) log.add("saw " + n);
            return d.out[0] = n;
        });
        assertEquals(List.of("saw 3", "saw 3"), log);
        assertTrue(translation.exits().stream()
                .anyMatch(exit -> exit instanceof Exit.Redo redo && redo.cause() != null));
        Oracle.leaves("List.add on a java.util.ArrayList", (n, d) -> (d.out[0] = n) == 3 && log.add("late"));
        assertEquals(List.of("saw 3", "saw 3", "late", "late"), log);
    }

    @Test
    void javaRunsHandlers() {
        agreesWithExits(d -> {}, (n, d) -> {
            try {
                return d.ints[n] / n;
            } catch (RuntimeException e) {
                return -1;
            }
        });
        agrees((n, d) -> {
            try {
                return d.out[0] = d.out[1] = d.ints[n];
            } catch (ArithmeticException e) {
                return -1;
            }
        });
        Oracle.leaves("catch or finally handles", (n, d) -> {
            d.out[0] = 1;
            try {
                return d.ints[n];
            } finally {
                d.count++;
            }
        });
    }

    static double noisy(int n) {
        return n + System.nanoTime();
    }

    @Test
    void aRefusalShowsTheCallsThatLedThere() {
        Refusal refusal = assertThrows(Refusal.class, () -> Oracle.translate((n, d) -> noisy(n), d -> {}));
        String expected = """
                ExitsTest.java:#: cannot compile a call of the native method java.lang.System.nanoTime
                    in ExitsTest.noisy (ExitsTest.java:#)
                    called from ExitsTest.lambda (ExitsTest.java:#)
                  Call it before the kernel, and pass its result in.""";
        assertEquals(
                expected,
                refusal.getMessage().replaceAll("lambda\\S+", "lambda").replaceAll(":\\d+", ":#"));
    }

    record Span(int from, int to) {
        Span {
            require(from <= to, "backwards");
        }

        private static void require(boolean holds, String message) {
            if (!holds) throw new IllegalArgumentException(message);
        }
    }

    @Test
    void aMessageMayUseLocalArraysCheckedRecordsAndLambdas() {
        agrees((n, d) -> {
            int[] counts = new int[40];
            for (int i = 0; i < n; i++) counts[d.ints[i & 7] & 31]++;
            Span span = new Span(1, n);
            d.out[0] = 1;
            if (n > 4)
                throw new IllegalStateException(span
                        + Arrays.toString(counts)
                        + Arrays.stream(d.ints).map(x -> x * n).sum());
            return counts[3];
        });
    }

    @Test
    void aMessageMayShowAnArrayThatEachIterationMakes() {
        agrees((n, d) -> {
            for (int i = 0; i < n; i++) {
                byte[] seen = new byte[40];
                seen[d.ints[i] & 31] -= 3;
                d.out[i] = seen[n];
                if (i == 3) throw new IllegalStateException(Arrays.toString(seen));
            }
            return n;
        });
    }
}
