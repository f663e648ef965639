package dev.culebra.staging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Report;
import dev.culebra.staging.World.Body;
import dev.culebra.staging.World.Box;
import dev.culebra.staging.World.Option;
import dev.culebra.staging.World.Shape;
import dev.culebra.staging.World.Side;
import dev.culebra.staging.World.Twist;
import java.io.Serializable;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Compares loops over objects and rows with plain Java, in worlds with nulls, repeats and shared objects. */
class StagingTest {
    interface Kernel extends Serializable {
        Object run(World w);
    }

    private static final Set<Twist> ALL = EnumSet.allOf(Twist.class);
    private static final Set<Twist> UNSHARED = EnumSet.complementOf(EnumSet.of(Twist.REPEATS, Twist.SHARED));

    /** The kernel must be native in these worlds. In any other it may be refused, but must not be wrong. */
    private static void agrees(Set<Twist> compiles, Kernel kernel) {
        Engine strict = Engines.tuned(Jit.engine().strict(), 2, System::nanoTime);
        for (Twist twist : Twist.values()) {
            // One site meets every world, so the later ones also test that its versions turn them away.
            Kernel compiled = strict.wrap(kernel);
            for (int seed = 0; seed < 4; seed++) {
                World plain = new World(seed, twist);
                World ours = new World(seed, twist);
                try {
                    assertEquals(outcome(kernel, plain), outcome(compiled, ours), twist + " " + seed);
                } catch (JitException refused) {
                    if (compiles.contains(twist)) throw new AssertionError(twist + " " + seed, refused);
                    strict = Engines.tuned(Jit.engine().strict(), 2, System::nanoTime);
                    break;
                }
                assertEquals(plain.toString(), ours.toString(), twist + " " + seed);
            }
        }
    }

    private static String outcome(Kernel kernel, World world) {
        try {
            return world.describe(kernel.run(world));
        } catch (NullPointerException e) {
            return "null pointer";
        } catch (IndexOutOfBoundsException | IllegalStateException e) {
            return e.toString();
        }
    }

    @Test
    void readsChainsEnumsAndSmallArrays() {
        agrees(ALL, w -> {
            double total = 0;
            for (Option o : w.options) {
                if (o.market() == null) continue;
                double sign = o.side() == Side.BUY
                        ? 1
                        : o.side() == null ? 2 : -o.side().ordinal();
                total += sign * o.market().spot() * o.market().rate() - o.strike();
                for (int day : o.days()) total += day;
            }
            return total;
        });
    }

    @Test
    void dispatchesOnEachElementsClass() {
        agrees(ALL, w -> {
            double total = 0;
            for (Shape shape : w.shapes) total += shape instanceof Box box ? box.height() : 0;
            for (Double score : w.scores) total += score == null ? 1 : score;
            for (int k = 0; k < w.shapes.size() && k < w.out.length; k++)
                w.out[k] = w.shapes.get(k).area() + w.bodies[k].pull();
            return total;
        });
    }

    @Test
    void comparesElementsAndKeepsTheBest() {
        agrees(ALL, w -> {
            Body best = null;
            int same = 0;
            for (Body p : w.bodies) {
                for (Body q : w.crowd) if (p == q || p == w.chosen) same++;
                if (p != null && (best == null || p.x > best.x)) best = p;
            }
            if (w.out.length > 0) w.out[0] = same;
            return best;
        });
    }

    @Test
    void writesFieldsUpToAnException() {
        agrees(UNSHARED, w -> {
            for (Body p : w.bodies) {
                p.x += p.v;
                if (p.x > 12) p.hits++;
                p.isOn = p.x < 0;
                p.age += 100;
                p.trail[p.hits] = p.x;
                if (p.x > 29) throw new IllegalStateException("lost " + p.x + " of " + p);
            }
            return null;
        });
    }

    @Test
    void writesAFieldThatIsAlsoReachedInOtherWays() {
        agrees(UNSHARED, w -> {
            for (int i = 0; i < w.bodies.length; i++) {
                for (int j = i + 1; j < w.bodies.length; j += 7) {
                    w.bodies[i].v += w.bodies[j].x;
                    w.bodies[j].v -= w.bodies[0].v / 1024;
                }
                w.bodies[i].v += w.chosen.v + w.crowd.get(i).partner.v;
            }
            return null;
        });
        agrees(EnumSet.complementOf(EnumSet.of(Twist.SHARED)), w -> {
            for (Body p : w.bodies) w.chosen.x += p.x;
            return null;
        });
    }

    @Test
    void multipliesAndTransposesMatrices() {
        agrees(ALL, w -> {
            for (int i = 0; i < w.a.length; i++) {
                for (int j = 0; j < w.a.length; j++)
                    w.b[j][i] += w.a[i][j] * w.points.get(j)[i];
            }
            return w.a.length == 0 ? null : w.a[(int) Math.abs(w.b[0][0]) % w.a.length];
        });
        agrees(ALL, w -> {
            for (int j = 0; j < w.a.length; j++) for (double[] row : w.a) w.out[j] += row[j];
            return null;
        });
    }

    @Test
    void swapsWholeMatrices() {
        agrees(ALL, w -> {
            double[][] now = w.a;
            double[][] next = w.b;
            for (int step = 0; step < 3; step++) {
                for (int i = 1; i < now.length - 1; i++) {
                    for (int j = 1; j < now.length; j++) next[i][j] = now[i - 1][j] - now[i + 1][j] + now[i][j - 1];
                }
                double[][] t = now;
                now = next;
                next = t;
            }
            return now;
        });
    }

    @Test
    void swapsRowsAndObjects() {
        agrees(EnumSet.of(Twist.NONE, Twist.RAGGED), w -> {
            for (int k = 0; k < w.a.length; k++) {
                int pivot = k;
                for (int i = k + 1; i < w.a.length; i++) if (w.a[i][k] > w.a[pivot][k]) pivot = i;
                double[] row = w.a[pivot];
                w.a[pivot] = w.a[k];
                w.a[k] = row;
                for (int i = k + 1; i < w.a.length; i++) w.a[i][k] -= w.a[k][k];
            }
            return null;
        });
        agrees(EnumSet.complementOf(EnumSet.of(Twist.NULLS, Twist.EMPTY)), w -> {
            for (int i = 1; i < w.bodies.length; i++) {
                Body p = w.bodies[i];
                int j = i;
                for (; j > 0 && w.bodies[j - 1].x > p.x; j--) w.bodies[j] = w.bodies[j - 1];
                w.bodies[j] = p;
            }
            return w.bodies.length == 0 ? null : w.bodies[0];
        });
    }

    @Test
    void reachesRowsAndListsAtAnyDepth() {
        agrees(ALL, w -> {
            int total = 0;
            for (int round = 0; round < 2; round++) {
                for (int[][] plane : w.cube)
                    for (int[] row : plane) for (int k = 0; k < row.length; k++) row[k] += total++;
            }
            for (List<Integer> edges : w.graph)
                for (int next : edges) total += w.graph.get(next).size();
            return total;
        });
    }

    private static int reach(List<List<Integer>> graph, int node, int depth) {
        int count = node;
        for (int k = 0; depth > 0 && k < graph.get(node).size(); k++)
            count += reach(graph, graph.get(node).get(k), depth - 1);
        return count;
    }

    @Test
    void recursionReadsStagedData() {
        agrees(EnumSet.complementOf(EnumSet.of(Twist.EMPTY)), w -> reach(w.graph, 1, 5));
    }

    @Test
    void aRangeStagesOnlyItsOwnPartAndRunsInParallel() {
        Body[] bodies = new Body[40_000];
        Arrays.setAll(bodies, k -> k < 100 ? null : new Body());
        bodies[200] = bodies[201];
        for (int round = 1; round <= 3; round++) {
            List<Report> reports = Jit.observe(() ->
                    Jit.engine().strict().range(300, bodies.length).parallel().forEach(i -> bodies[i].x += i));
            assertTrue(reports.getFirst().isNative());
            assertFalse(
                    reports.getFirst().toString().contains("in order"),
                    reports.getFirst().toString());
            for (int k = 100; k < bodies.length; k++) assertEquals(k < 300 ? 0 : round * k, bodies[k].x);
        }
    }

    @Test
    void onlyWhatTheKernelChangedIsWrittenBack() throws InterruptedException {
        Body[] bodies = new Body[300];
        Arrays.setAll(bodies, k -> new Body());
        double[][] rows = new double[300][2];
        Thread[] threads = new Thread[2];
        for (int t = 0; t < 2; t++) {
            int own = t;
            threads[t] = Thread.ofPlatform().start(() -> {
                for (int round = 0; round < 1000; round++) {
                    Jit.engine().strict().run(() -> {
                        for (int k = 0; k < bodies.length; k++) {
                            if (k % 2 == own) bodies[k].hits++;
                            rows[k][own]++;
                        }
                    });
                }
            });
        }
        for (Thread thread : threads) thread.join();
        for (int k = 0; k < bodies.length; k++) {
            assertEquals(1000, bodies[k].hits);
            assertEquals(2000, rows[k][0] + rows[k][1]);
        }
    }

    @Test
    void readsAndWritesBooleans() {
        agrees(UNSHARED, w -> {
            for (int i = 1; i < w.grid.length; i++) {
                for (int j = 0; j < w.grid.length; j++) w.grid[i][j] = w.grid[i - 1][j] ^ w.flags[j] ^ w.flags[2];
                w.flags[i] = !w.flags[i - 1];
            }
            return w.flags[0];
        });
        agrees(EnumSet.complementOf(EnumSet.of(Twist.SHARED)), w -> {
            boolean[] now = w.flags;
            boolean[] next = w.grid[5];
            for (int step = 0; step < 3; step++) {
                for (int j = 1; j < 30; j++) next[j] = now[j] != now[j - 1];
                boolean[] t = now;
                now = next;
                next = t;
            }
            return now == w.flags;
        });
    }

    @Test
    void readsEachElementsString() {
        Map<String, Double> rates = Map.of("n1", 2.0, "n17", 0.5);
        agrees(ALL, w -> {
            double total = w.text.charAt(0);
            for (Option o : w.options) {
                for (char c : o.name().toCharArray()) total += c * w.text.charAt(c % w.text.length());
                if (o.name().equals("n3")
                        || w.text.endsWith(o.name())
                        || o.name().startsWith(w.text)) total++;
                Double rate = rates.get(o.name());
                if (rate != null) total += rate;
                switch (o.name()) {
                    case "n4" -> total *= 0.5;
                    case "n5" -> total -= o.name().charAt(o.days().length - 1);
                    default -> {}
                }
            }
            return total;
        });
    }

    @Test
    void makesNestedArrays() {
        agrees(ALL, w -> {
            int n = w.a.length;
            double[][] c = new double[n][n + 1];
            double[][] d = new double[n][n + 1];
            for (int step = 0; step < 3; step++) {
                for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c[i][j + 1] = d[j][i] + w.a[i][j];
                double[][] t = c;
                c = d;
                d = t;
            }
            return new Object[] {d, n == 0 ? null : c[2], n > 3 && c[3] == d[3], n > 3 && c[3] == c[n - 33]};
        });
        agrees(ALL, w -> {
            boolean[][][] seen = new boolean[w.cube.length][3][w.a.length];
            for (int i = 0; i < seen.length; i++) seen[i][i % 3][2 * i] = w.flags[i];
            return seen;
        });
    }

    /** No strict engine is used here: Java may take what cannot be staged, and the result must be the same. */
    @Test
    void anObjectThatComesTwiceIsUpdatedTwice() {
        Kernel step = w -> {
            for (Body p : w.bodies) p.x = p.x * p.x + w.chosen.x;
            return null;
        };
        Kernel compiled = Jit.engine().wrap(step);
        for (Twist twist : List.of(Twist.NONE, Twist.REPEATS, Twist.SHARED, Twist.NONE)) {
            World plain = new World(1, twist);
            World ours = new World(1, twist);
            step.run(plain);
            boolean isNative = Jit.observe(() -> compiled.run(ours)).getFirst().isNative();
            assertEquals(plain.toString(), ours.toString(), twist.name());
            assertEquals(twist == Twist.NONE, isNative, twist.name());
        }
    }

    @Test
    void aShortBooleanArrayThatIsWrittenUnderAnotherNameIsNotReadFromACopy() {
        boolean[] flags = new boolean[50];
        boolean[] alias = flags;
        flags[0] = true;
        Jit.engine().strict().run(() -> {
            for (int i = 1; i < 50; i++) alias[i] = !flags[i - 1];
        });
        for (int i = 0; i < flags.length; i++) assertEquals(i % 2 == 0, flags[i]);
    }
}
