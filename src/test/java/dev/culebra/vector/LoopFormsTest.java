package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** The forms of loop that docs/vectorizer.md lists, as people write them: each is treated as it says, and gives Java's results. */
class LoopFormsTest {
    private static final int[] LENGTHS = {0, 1, 7, 33, 64, 191, 192, 193, 500};

    private interface Form extends Consumer<Data>, Serializable {}

    private static final class Data {
        final int n;
        final int[] a, out;
        final double[] x, y;
        final byte[] bytes, packed;
        final long[] result = new long[4];

        Data(int n) {
            SplittableRandom random = new SplittableRandom(n);
            this.n = n;
            a = random.ints(3 * n, 1, 1000).toArray();
            out = new int[3 * n];
            x = random.doubles(n).map(v -> Math.floor(v * 50)).toArray();
            y = new double[n];
            bytes = new byte[n];
            packed = new byte[n];
            random.nextBytes(bytes);
        }

        @Override
        public String toString() {
            return Arrays.deepToString(new Object[] {a, out, x, y, packed, result});
        }
    }

    @TestFactory
    Stream<DynamicTest> runInLanes() {
        return Stream.of(
                inLanes("switch", d -> {
                    for (int i = 0; i < d.n; i++) {
                        d.y[i] = switch (d.a[i] & 3) {
                            case 0 -> d.x[i] + 1;
                            case 1 -> Math.sqrt(d.x[i]);
                            default -> 0;
                        };
                    }
                }),
                inLanes("divergent inner loop", d -> {
                    for (int i = 0; i < d.n; i++) {
                        int steps = 0;
                        for (int v = d.a[i]; v != 1; v = v % 2 == 0 ? v / 2 : 3 * v + 1) if (++steps == 50) break;
                        d.out[i] = steps;
                    }
                }),
                inLanes("shallow recursion", d -> {
                    for (int i = 0; i < d.n; i++) d.y[i] = odd(d.x[i] - 20);
                }),
                inLanes("shallow recursion in a sum", d -> {
                    double sum = 0;
                    for (double v : d.x) sum += odd(v - 20);
                    d.result[0] = Double.doubleToLongBits(sum);
                }),
                inLanes("shallow recursion beside a scratch array", d -> {
                    for (int i = 0; i < d.n; i++) {
                        double[] powers = {1, d.x[i], d.x[i] * d.x[i], 0};
                        d.y[i] = odd(powers[d.a[i] & 3] - 20);
                    }
                }),
                inLanes("recursion that goes deeper than it looks", d -> {
                    for (int i = 0; i < d.n; i++) d.y[i] = reduced(d.x[i]);
                }),
                inLanes("search", d -> {
                    int i = 0;
                    while (i < d.n && d.a[i] < 995) i++;
                    d.result[0] = i;
                }),
                inLanes("reversed and interleaved", d -> {
                    for (int i = 0; i < d.n; i++) {
                        d.out[3 * i] = d.a[d.n - 1 - i];
                        d.out[3 * i + 1] = d.a[2 * i] * 7;
                        d.out[3 * i + 2] = i;
                    }
                }),
                inLanes("ring and bitmap", d -> {
                    for (int i = 0; i < d.n; i++) d.out[i] = d.a[(i + 5) % d.n] * (d.bytes[i >>> 3] >> (i & 7) & 1);
                }),
                inLanes("several reductions", d -> {
                    long sum = 100;
                    int least = 500;
                    for (int i = 0; i < d.n; i++) {
                        if (d.a[i] > 300) sum += d.a[i];
                        least = Math.min(least, d.a[i]);
                    }
                    d.result[0] = sum;
                    d.result[1] = least;
                }),
                inLanes("tally", d -> {
                    for (int i = 0; i < d.n; i++) if (d.a[i] > 300) d.result[2] += d.a[i];
                }),
                inLanes("argmin with ties", d -> {
                    double best = 40;
                    int at = -1;
                    for (int i = 0; i < d.n; i++) {
                        if (d.x[i] < best) {
                            best = d.x[i];
                            at = i;
                        }
                    }
                    d.result[0] = at;
                }),
                inLanes("leading index with ties", d -> {
                    int at = 0;
                    for (int i = 1; i < d.n; i++) if (d.x[i] >= d.x[at]) at = i;
                    d.result[0] = at;
                }),
                inLanes("compression", d -> {
                    int count = 0;
                    for (int i = 0; i < d.n; i++) if (d.a[i] > 500) d.y[count++] = d.x[i];
                    d.result[0] = count;
                }),
                inLanes("previous value", d -> {
                    double previous = -1;
                    for (int i = 0; i < d.n; i++) {
                        double now = d.x[i] * 2;
                        d.y[i] = now - previous;
                        previous = now;
                    }
                }),
                inLanes("bytes", d -> {
                    for (int i = 0; i < d.n; i++) d.packed[i] = (byte) ((d.bytes[i] >> 2) + d.bytes[i] - d.n);
                }),
                inLanes("scratch array", d -> {
                    for (int i = 0; i < d.n; i++) {
                        int[] w = new int[40];
                        w[0] = d.a[i];
                        for (int t = 1; t < w.length; t++) w[t] = Integer.rotateLeft(w[t - 1], 5) * 77 ^ w[t / 2];
                        d.out[i] = w[d.a[i] % w.length];
                    }
                }),
                inLanes("ordered sum", d -> {
                    double sum = 0;
                    for (int i = 0; i < d.n; i++) sum += Math.sqrt(d.x[i]) / (d.a[i] + 0.5);
                    d.result[0] = Double.doubleToLongBits(sum);
                }),
                inLanes("running state", d -> {
                    double level = 0;
                    for (int i = 0; i < d.n; i++) {
                        level = d.x[i] > level ? d.x[i] : level * 0.9;
                        d.y[i] = Math.sqrt(level) / (1 + level);
                    }
                }));
    }

    @TestFactory
    Stream<DynamicTest> recurrencesRunInLanes() {
        return Stream.of(
                inLanes("low else high, from no value", d -> {
                    double low = Double.MAX_VALUE;
                    double high = -Double.MAX_VALUE;
                    for (double v : d.x) {
                        if (v < low) low = v;
                        else if (v > high) high = v;
                    }
                    d.result[0] = Double.doubleToLongBits(high - low);
                }),
                inLanes("first best among some", d -> {
                    int at = -1;
                    double best = 0;
                    for (int i = 0; i < d.n; i++) {
                        if (d.a[i] > 300 && (at < 0 || d.x[i] > best)) {
                            best = d.x[i];
                            at = i;
                        }
                    }
                    d.result[0] = at;
                }),
                inLanes("two best", d -> {
                    int best = 0;
                    int second = 0;
                    for (int v : d.a) {
                        if (v > best) {
                            second = best;
                            best = v;
                        } else if (v > second) {
                            second = v;
                        }
                    }
                    d.result[0] = second;
                }),
                inLanes("selection by adding, past the buffer's size", d -> {
                    int count = 0;
                    for (int i = 0; i < d.a.length; i++) {
                        d.out[count] = i;
                        count += d.a[i] > 500 ? 1 : 0;
                    }
                    d.result[0] = count;
                }),
                inLanes("duplicates removed in place", d -> {
                    int count = 1;
                    for (int i = 1; i < d.a.length; i++) if (d.a[i] >> 8 != d.a[i - 1] >> 8) d.a[count++] = d.a[i];
                    d.result[0] = count;
                }),
                inLanes("expansion", d -> {
                    for (int i = 0, next = 0; i < d.n; i++) d.y[i] = d.bytes[i] > -100 ? d.x[next++] : 0;
                }),
                inLanes("bit set", d -> {
                    for (int i = 3; i < d.n; i++) if (d.x[i] > 20) d.out[i / 32] |= 1 << i % 32;
                }),
                inLanes("prefix sum in an array", d -> {
                    for (int i = 1; i < d.n; i++) d.a[i] += d.a[i - 1];
                }),
                inLanes("hash and checksum", d -> {
                    int hash = 1;
                    short sum = 0;
                    for (int v : d.a) {
                        hash = 31 * hash + v;
                        sum = (short) (sum + v);
                    }
                    d.result[0] = hash + sum;
                }),
                inLanes("hash modulo a prime, until a term is negative", d -> {
                    long hash = 0;
                    for (int v : d.a) hash = (hash * 131 + v - 3) % 1_000_000_007;
                    d.result[0] = hash;
                }),
                inLanes("linear generator", d -> {
                    long seed = d.n;
                    for (int i = 0; i < d.n; i++) {
                        seed = seed * 6364136223846793005L + 11 & (1L << 48) - 1;
                        d.out[i] = (int) (seed >>> 17);
                    }
                }),
                inLanes("statements in the other order", d -> {
                    for (int i = 1; i < d.n - 1; i++) {
                        d.y[i] = d.x[i - 1] / 3;
                        d.x[i] = Math.sqrt(d.x[i + 1] + 2);
                    }
                }),
                inLanes("unrolled by hand", d -> {
                    for (int i = 0; i + 4 < d.a.length; i += 5) {
                        d.out[i] += 3 * d.a[i];
                        d.out[i + 1] += 3 * d.a[i + 1];
                        d.out[i + 2] += 3 * d.a[i + 2];
                        d.out[i + 3] += 3 * d.a[i + 3];
                        d.out[i + 4] += 3 * d.a[i + 4];
                    }
                }),
                inLanes("downwards", d -> {
                    for (int i = d.a.length - 1; i >= 7; i--) if (d.a[i - 7] + 5 > d.a[i]) d.a[i] = d.a[i - 7] + 5;
                }));
    }

    @TestFactory
    Stream<DynamicTest> stayScalar() {
        return Stream.of(
                scalar("must keep its order", d -> {
                    double sum = 0;
                    for (double v : d.x) sum += v;
                    d.result[0] = (long) sum;
                }),
                scalar("an earlier one stores", d -> {
                    for (int i = 2; i < d.n; i++) d.a[i] += d.a[i - 2];
                }),
                scalar("from the one before", d -> {
                    int hash = 0;
                    for (int v : d.a) hash = 31 * hash ^ v;
                    d.result[0] = hash;
                }),
                scalar("not known when it starts", d -> {
                    for (int v = d.n; v > 1; v /= 3) d.result[0] += v;
                }));
    }

    @Test
    void aLoadSeesItsOwnIterationsStoreRatherThanTheOneBefore() {
        run(d -> {
            for (int i = 0; i < d.n; i++) {
                d.a[i + 1] = 3 * i;
                d.a[i] = i;
                d.out[i] = 5;
                d.y[i] = d.a[i];
            }
        });
    }

    private static double odd(double x) {
        if (x < 0) return -odd(-x);
        if (x > 1) return 2 - odd(1 / x);
        return x / (1 + Math.sqrt(1 + x * x));
    }

    private static double reduced(double x) {
        if (x > 40) return reduced(x - 2) / x;
        return (1 + x * (2 + x * (3 + x))) / Math.sqrt(1 + x);
    }

    private static DynamicTest inLanes(String name, Form form) {
        return dynamicTest(name, () -> {
            for (Report report : run(form))
                assertTrue(report.lanes() > 1 && report.reason().isEmpty(), report::toString);
        });
    }

    private static DynamicTest scalar(String reason, Form form) {
        return dynamicTest(reason, () -> {
            for (Report report : run(form)) {
                assertEquals(1, report.lanes());
                assertTrue(
                        report.reason().contains(reason) && report.reason().contains("LoopFormsTest.java:"),
                        report::toString);
            }
        });
    }

    private static List<Report> run(Form form) {
        List<Report> reports = new ArrayList<>();
        for (Isa isa : List.of(Isa.AVX512, Isa.AVX2)) {
            Form compiled = Jit.engine().strict().isa(isa).wrap(form);
            for (int n : LENGTHS) {
                Data expected = new Data(n);
                Data actual = new Data(n);
                form.accept(expected);
                compiled.accept(actual);
                assertEquals(expected.toString(), actual.toString(), isa + ", " + n + " elements");
            }
            Report report = Jit.explain(compiled);
            assertTrue(report.isNative(), report::toString);
            reports.add(report);
        }
        return reports;
    }
}
