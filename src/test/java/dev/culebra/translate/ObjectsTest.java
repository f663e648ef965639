package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.count;
import static dev.culebra.translate.Oracle.loops;
import static dev.culebra.translate.Oracle.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.culebra.Jit;
import dev.culebra.binding.Translation;
import dev.culebra.ir.Op;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

/** Objects that the kernel makes, and objects that it is given. */
class ObjectsTest {
    sealed interface Shape {
        default double area() {
            return -1;
        }
    }

    record Vec(double x, double y) implements Shape {
        static final Vec ZERO = new Vec(0, 0);

        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y);
        }
    }

    record Circle(Vec centre, double radius) implements Shape {
        Circle {
            if (radius < 0) throw new IllegalArgumentException("radius " + radius + " at " + centre);
        }

        @Override
        public double area() {
            return 3 * radius * radius;
        }
    }

    enum Unit implements Shape {
        SMALL,
        LARGE {
            @Override
            public double area() {
                return 100;
            }
        },
        OTHER
    }

    static class Counter {
        int value;
        Counter link;

        int step(int by) {
            return value += by;
        }

        @Override
        public String toString() {
            return "counter " + value;
        }
    }

    static final class Doubler extends Counter {
        @Override
        int step(int by) {
            return super.step(2 * by);
        }
    }

    interface Operator extends IntUnaryOperator, Serializable {}

    @Test
    void anOptionalCanBeReturned() {
        Oracle.agrees((n, d) -> {
            for (int k = 0; k < 5; k++) if (k * k == n) return OptionalInt.of(k);
            return OptionalInt.empty();
        });
        Oracle.agrees((n, d) -> n > 3 ? OptionalDouble.of(n / 2.0) : OptionalDouble.empty());
        Oracle.agrees((n, d) -> Optional.ofNullable(n > 3 ? (Integer) n : null));
    }

    @Test
    void recordsAreCarriedRoundALoopAsNumbers() {
        Translation translation = agrees((n, d) -> {
            Vec sum = Vec.ZERO;
            for (int i = 0; i < n; i++) sum = sum.plus(new Vec(i, d.ints[i]));
            return sum.x() * sum.y();
        });
        assertEquals(3, translation.program().entry().loops().get(0).header.params().length);
    }

    @Test
    void identityIsKeptWhereItIsLookedAt() {
        agrees((n, d) -> {
            Vec best = Vec.ZERO;
            for (int i = 0; i < n; i++) if (d.ints[i] < 0) best = new Vec(0, 0);
            Vec a = new Vec(1, 1);
            Vec either = n > 2 ? a : new Vec(1, 1);
            return (best == Vec.ZERO ? 1 : 0) + (either == a ? 2 : 0);
        });
    }

    @Test
    void aWriteThroughOneNameIsSeenThroughTheOther() {
        agrees((n, d) -> {
            Counter a = new Counter();
            Counter b = new Doubler();
            Counter c = new Counter();
            for (int i = 0; i < n; i++) {
                Counter chosen = d.ints[i] > 2 ? a : i == 1 ? b : c;
                chosen.step(i + 1);
                a.link = chosen;
            }
            return new Object[] {a.value, b, c, a.link == null ? null : a.link.value};
        });
    }

    static final class Member {
        final Member leader;
        final int rank;

        Member(Member other, int rank) {
            leader = rank > 2 ? this : other;
            this.rank = rank;
        }
    }

    @Test
    void anObjectUnderConstructionIsNotCopied() {
        agrees((n, d) -> new Member(new Member(null, 1), n).leader.rank);
    }

    static final class Envelope {
        Unit stage = Unit.SMALL;

        int next(int level) {
            switch (stage) {
                case SMALL -> stage = level > 2 ? Unit.OTHER : stage;
                case OTHER -> stage = level < 0 ? Unit.LARGE : Unit.OTHER;
                case LARGE -> stage = Unit.values()[level & 1];
            }
            return stage == Unit.LARGE ? (int) stage.area() : level;
        }

        @Override
        public String toString() {
            return stage.name();
        }
    }

    @Test
    void aFieldMayBeAssignedEnumConstants() {
        agrees(d -> d.extra = new Object[] {new Envelope()}, (n, d) -> {
            for (int i = 0; i < n; i++) d.out[i] = ((Envelope) ((Object[]) d.extra)[0]).next(d.ints[i]);
            return null;
        });
    }

    static Circle find(Data d, int wanted) {
        for (int i = 0; i < d.ints.length; i++) if (d.ints[i] == wanted) return new Circle(new Vec(i, i), i - 1);
        return null;
    }

    @Test
    void anObjectMayBeNull() {
        agrees((n, d) -> {
            d.out[0] = 1;
            Circle found = find(d, n);
            return found == null && n != 4 ? -1.0 : found.area();
        });
        agrees((n, d) -> find(d, n));
    }

    static double describe(Object shape) {
        return switch (shape) {
            case null -> -1;
            case Circle(Vec(double x, double y), double r) when r > 1 -> x + y + r;
            case Circle circle -> circle.area();
            case Unit unit when unit.ordinal() > 1 -> 7;
            case Shape other -> other.area();
            case Integer number -> number + 0.5;
            default -> 0;
        };
    }

    @Test
    void switchesOnPatterns() {
        Object[] things = {
            new Circle(new Vec(1, 2), 3), new Circle(Vec.ZERO, 1), Unit.LARGE, Unit.OTHER, null, 4, "text"
        };
        agrees(d -> d.extra = things, (n, d) -> describe(((Object[]) d.extra)[n]));
        agrees(d -> d.extra = things, (n, d) -> d.total = describe(((Object[]) d.extra)[d.ints[n]]));
        assertEquals(0, loops(agrees((n, d) -> describe(new Circle(new Vec(n, 1), n)))));
        agrees((n, d) -> {
            Shape shape = n > 3 ? Unit.LARGE : n > 1 ? Unit.SMALL : Vec.ZERO;
            return switch (shape) {
                case Unit.LARGE -> 1;
                case Unit unit -> 2;
                default -> 3;
            };
        });
    }

    @Test
    void switchesOnEnumsAndStrings() {
        agrees((n, d) -> switch (Unit.values()[n]) {
            case SMALL -> "small";
            case LARGE -> "large " + Unit.LARGE.area() + 'x' + (n > 0);
            case OTHER -> Unit.OTHER.name();
        });
        agrees(d -> d.extra = new String("double"), (n, d) -> switch ((String) d.extra) {
            case "half" -> n / 2;
            case "double" -> ((String) d.extra).charAt(n) * 2 + "abc".charAt(n & 1);
            default -> 0;
        });
    }

    static int sum(int... terms) {
        int sum = 0;
        for (int term : terms) sum += term;
        return sum;
    }

    record Upto(int end) implements Iterable<Integer> {
        @Override
        public Iterator<Integer> iterator() {
            return new Iterator<>() {
                int next;

                @Override
                public boolean hasNext() {
                    return next < end;
                }

                @Override
                public Integer next() {
                    return next++;
                }
            };
        }
    }

    @Test
    void boxesVarargsAndIteratorsVanish() {
        Translation translation = agrees((n, d) -> {
            Long total = 0L;
            for (Integer k : new Upto(n)) total += sum(k, n, 3);
            return Optional.of(total).map(t -> t + 1).get();
        });
        assertEquals(long.class, translation.resultType());
        assertEquals(0, count(translation, Op.LOCAL));
    }

    @Test
    void aLocalRandomGivesTheSameNumbers() {
        agrees((n, d) -> {
            SplittableRandom random = new SplittableRandom(n);
            double sum = random.split().nextLong() + random.nextInt(n);
            for (int i = 0; i < 20; i++) sum += random.nextDouble(-1, 1) + (random.nextBoolean() ? 1 : 0);
            return sum + random.nextGaussian();
        });
    }

    @Test
    void lambdasAreInlined() {
        Operator bound = x -> x * 7;
        agrees((n, d) -> {
            IntUnaryOperator add = x -> x + n;
            BiFunction<Double, Integer, Vec> make = Vec::new;
            ToDoubleFunction<Vec> y = Vec::y;
            ToLongFunction<Integer> widen = Math::abs;
            return y.applyAsDouble(make.apply(
                            1.0,
                            (n > 2 ? add : bound).andThen(add).compose(bound).applyAsInt(3)))
                    + widen.applyAsLong(n);
        });
    }

    @Test
    void loopsOverBoundObjectsAreUnrolled() {
        Consumer<Data> counters = d -> {
            Counter twice = new Counter();
            d.extra = new Counter[] {twice, new Doubler(), twice, new Counter()};
        };
        agrees(counters, (n, d) -> {
            for (int i = 0; i < n; i++) for (Counter counter : (Counter[]) d.extra) d.out[i] += counter.step(i);
            return null;
        });
        List<Shape> shapes = new ArrayList<>(List.of(Unit.LARGE, new Circle(Vec.ZERO, 2), Vec.ZERO));
        for (List<Shape> list : List.of(
                shapes,
                List.copyOf(shapes),
                java.util.Collections.unmodifiableList(shapes),
                Arrays.asList(shapes.toArray(new Shape[0])))) {
            agrees((n, d) -> {
                Shape largest = null;
                for (Shape shape : list)
                    if (largest == null || shape.area() * (n - 3) > largest.area()) largest = shape;
                list.forEach(shape -> d.total += shape.area());
                return largest.area() + list.get(n).area();
            });
        }
    }

    @Test
    void followsABoundChain() {
        agrees(d -> (d.next = new Data()).next = new Data(), (n, d) -> {
            int length = 0;
            for (Data link = d; link != null; link = link.next) link.count = n + length++;
            return length;
        });
    }

    @Test
    void writtenFieldsAssumeWhichObjectsAreTheSame() {
        Oracle.Code code = (n, d) -> (d.count += n) + d.next.count;
        agrees(d -> d.next = d, code);
        Translation distinct = agrees(d -> d.next = new Data(), code);
        Data data = new Data();
        data.next = new Data();
        assertNull(distinct.bind(
                new Object[] {code, 1, data}, new Object[distinct.paths().size()]));
        data.next = data;
        assertNotNull(distinct.bind(
                new Object[] {code, 1, data}, new Object[distinct.paths().size()]));
    }

    @Test
    void looksUpConstantKeys() {
        Map<String, Double> rates = new HashMap<>(Map.of("a", 2.0));
        agrees((n, d) -> rates.get("a") * n + rates.getOrDefault("b", 1.5) + (n > 8 ? rates.get("c") : 0));
    }

    volatile int shared;

    @Test
    void refusesWhatOtherThreadsCouldSee() {
        AtomicInteger atomic = new AtomicInteger();
        refuses("the volatile field ObjectsTest.shared", (n, d) -> shared);
        refuses("AtomicInteger.incrementAndGet", (n, d) -> {
            for (int i = 0; i < n; i++) atomic.incrementAndGet();
            d.out[0] = 1;
            return atomic.incrementAndGet();
        });
        refuses("synchronized", (n, d) -> {
            synchronized (d) {
                return n;
            }
        });
        Counter[] many = new Counter[1000];
        refuses("a different object for each element", (n, d) -> many[d.ints[n]].value);
        IntUnaryOperator composed = IntUnaryOperator.identity().andThen(x -> x);
        refuses("not serializable", (n, d) -> composed.applyAsInt(n));
    }

    @Test
    void optionalsMayBeEmpty() {
        agrees((n, d) -> {
            d.out[0] = 1;
            OptionalInt number = n > 7 ? OptionalInt.empty() : OptionalInt.of(n);
            return Optional.ofNullable(n > 2 ? d : null)
                            .map(data -> data.ints[0])
                            .orElse(-1)
                    + number.orElseThrow(() -> new IllegalStateException("at " + n));
        });
    }

    @Test
    void aViewOfAListWithItsOwnMethodsIsRefused() {
        List<Integer> counting = Collections.unmodifiableList(new ArrayList<>(List.of(1)) {
            private int reads;

            @Override
            public Integer get(int index) {
                return reads++;
            }
        });
        refuses("List.get", (n, d) -> counting.get(0) + counting.get(0));
    }

    @Test
    void aSumOverObjectsNeedsNoLoop() {
        Data[] all = new Data[40];
        for (int k = 0; k < all.length; k++) {
            all[k] = new Data();
            all[k].total = k;
        }
        DoubleSupplier sum = Jit.engine().strict().wrap(() -> Jit.range(40).sumDouble(i -> all[i].total));
        assertEquals(780, sum.getAsDouble());
    }

    @Test
    void aLongListOfRowsIsFetchedFrom() {
        agrees(
                d -> {
                    List<int[]> rows = new ArrayList<>();
                    for (int k = 0; k < 300; k++) rows.add(k == 280 ? null : k % 2 == 0 ? d.ints : d.out);
                    d.extra = rows;
                },
                (n, d) -> {
                    int left = n * 40;
                    for (Object row : (List<?>) d.extra) {
                        if (left-- == 0) break;
                        ((int[]) row)[left & 7] += d.ints[0] + left;
                    }
                    return left;
                });
    }
}
