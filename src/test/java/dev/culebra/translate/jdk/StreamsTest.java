package dev.culebra.translate.jdk;

import static dev.culebra.translate.jdk.Trial.leaving;
import static dev.culebra.translate.jdk.Trial.of;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Exit;
import dev.culebra.probe.StreamBehaviour;
import dev.culebra.translate.Feedback;
import dev.culebra.translate.Translator;
import dev.culebra.translate.jdk.Scene.Reading;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The stand-ins for streams, against the running JDK's own: results, exceptions, and which functions run in which order. */
@SuppressWarnings({"ReturnValueIgnored", "StreamResourceLeak"})
class StreamsTest {
    private static final List<Trial> WHOLLY_NATIVE = List.of(
            of(s -> Arrays.stream(s.doubles)
                    .filter(x -> x != s.k)
                    .map(x -> x * 3)
                    .sum()),
            of(s -> DoubleStream.of(s.doubles).average().orElse(7)
                    + Arrays.stream(s.doubles).min().orElse(1)),
            of(s -> Arrays.stream(s.doubles, s.k, s.n).max()),
            of(s -> Arrays.stream(s.ints).average()),
            of(s -> IntStream.range(s.k, s.n).map(i -> s.ints[i]).min().getAsInt()),
            of(s -> Arrays.stream(s.longs).map(x -> x >> 1).sum()
                    ^ LongStream.of(s.longs).max().orElse(0)),
            of(s -> Arrays.stream(s.longs).summaryStatistics()),
            of(s -> s.text.chars().filter(Character::isDigit).summaryStatistics()),
            of(s -> {
                DoubleSummaryStatistics all =
                        Arrays.stream(s.ints).asLongStream().asDoubleStream().summaryStatistics();
                return all.getAverage() + all.getMax();
            }),
            of(s -> Arrays.stream(s.ints).reduce((a, b) -> s.note(3 * a - b))),
            of(s -> Arrays.stream(s.doubles).reduce(1, (a, b) -> a / 2 + b)),
            of(s -> LongStream.range(1, s.n)
                    .skip(2)
                    .mapToInt(x -> s.note((int) x))
                    .limit(s.k)
                    .sum()),
            of(s -> Arrays.stream(s.ints).peek(s::note).skip(s.k).limit(s.n).count()),
            of(s -> Arrays.stream(s.ints).peek(s::note).skip(s.k).limit(s.n).toArray()),
            of(s -> Arrays.stream(s.ints)
                    .peek(s::note)
                    .filter(x -> x % 3 == 0)
                    .skip(1)
                    .limit(s.k)
                    .count()),
            of(s -> Arrays.stream(s.ints)
                    .dropWhile(x -> s.note(x) > 20)
                    .takeWhile(x -> s.note(x) < 95)
                    .toArray()),
            of(s -> IntStream.range(0, 40 * s.n)
                    .filter(i -> i % 5 != s.k)
                    .mapToDouble(i -> i / 2.0)
                    .toArray()),
            of(s -> Arrays.stream(s.ints).map(s::note).filter(x -> x > 90).findFirst()),
            of(s -> Arrays.stream(s.ints).anyMatch(x -> s.note(x) == s.n) + " "
                    + Arrays.stream(s.longs).allMatch(x -> s.note((int) x) > -2e9) + " "
                    + Arrays.stream(s.doubles).noneMatch(Double::isNaN)),
            of(s -> IntStream.range(0, s.k)
                    .flatMap(i -> IntStream.range(s.note(i), 9).limit(3).map(j -> i * j))
                    .toArray()),
            of(s -> Arrays.stream(s.ints)
                    .flatMap(x -> x < 0 ? null : IntStream.of(x, s.note(-x)))
                    .limit(s.n)
                    .sum()),
            of(s -> IntStream.range(0, s.k)
                    .flatMap(i -> IntStream.range(0, i).flatMap(j -> IntStream.of(s.note(j))))
                    .sum()),
            of(s -> IntStream.iterate(1, x -> s.note(3 * x)).limit(s.n).sum()
                    + LongStream.iterate(1, x -> x < s.n, x -> x + s.note(2)).count()),
            of(s -> DoubleStream.generate(() -> s.note(1) + s.trace).limit(s.k).count()
                    + IntStream.empty().sum()),
            of(s -> s.growing.stream()
                    .filter(r -> r.sensor() != 3)
                    .mapToDouble(Reading::value)
                    .sum()),
            of(s -> s.fixed.stream()
                    .max(Comparator.comparingInt(Reading::sensor))
                    .orElse(null)),
            of(s -> s.growing.stream().filter(r -> r.sensor() > s.k).collect(Collectors.toList())),
            of(s -> Arrays.stream(s.ints)
                    .flatMap(x -> IntStream.range(x, x + 3).map(s::note))
                    .anyMatch(x -> x == s.n)),
            of(s -> Arrays.stream(s.ints)
                    .limit(3)
                    .flatMap(x -> IntStream.range(0, x).map(s::note).takeWhile(y -> y < 4))
                    .sum()),
            of(s -> Stream.of(s.readings).map(Reading::sensor).reduce(0, Integer::sum)),
            of(s -> s.fixed.stream()
                    .flatMapToInt(r -> IntStream.range(0, r.sensor()))
                    .boxed()
                    .min(Integer::compare)),
            of(s -> Arrays.stream(s.ints).collect(() -> new int[2], (sums, x) -> sums[x & 1] += x, (a, b) -> {})),
            of(s -> {
                IntStream.range(0, s.n).forEach(i -> s.out[i] = 100 / s.ints[i]);
                return null;
            }),
            of(s -> {
                for (int i = 0; i < s.out.length; i++) {
                    int[] row = Arrays.stream(s.ints, 0, i).filter(x -> x > 50).toArray();
                    IntStream stream = Arrays.stream(row);
                    s.out[i] = (i % 2 == 0 ? stream.map(x -> -x) : stream).sum();
                }
                return null;
            }));

    private static final List<Trial> WITH_JAVA = List.of(
            leaving("catch", s -> {
                try (IntStream stream = Arrays.stream(s.ints)) {
                    stream.forEach(x -> s.out[x & 63] += x);
                    return s.k > 5 ? stream.count() : 0;
                }
            }),
            leaving(
                    "Integer.MIN_VALUE",
                    s -> IntStream.rangeClosed(Integer.MAX_VALUE - s.k, Integer.MAX_VALUE)
                            .limit(20)
                            .sum()),
            leaving(
                    "Long.MAX_VALUE",
                    s -> LongStream.rangeClosed(s.k, Long.MAX_VALUE - 2)
                            .limit(9)
                            .sum()),
            leaving(
                    "toHexString",
                    s -> Arrays.stream(s.ints)
                            .map(x -> x > 90 ? Integer.toHexString(s.note(x)).hashCode() : x)
                            .skip(1)
                            .asDoubleStream()
                            .sum()),
            leaving(
                    "catch",
                    s -> Arrays.stream(s.ints)
                            .filter(x -> {
                                try {
                                    return s.note(s.ints[x]) > 9;
                                } catch (ArrayIndexOutOfBoundsException e) {
                                    return true;
                                }
                            })
                            .limit(30)
                            .toArray()),
            leaving(
                    "toHexString",
                    s -> Arrays.stream(s.ints)
                            .flatMap(x -> IntStream.range(
                                            0, x > 90 ? Integer.toHexString(x).length() : 3)
                                    .map(s::note))
                            .limit(100)
                            .sum()),
            leaving(
                    "removeLast",
                    s -> s.growing.stream()
                            .mapToInt(r ->
                                    r.sensor() == s.k ? s.growing.removeLast().sensor() : 1)
                            .sum()),
            leaving("toList", s -> {
                List<String> names = Arrays.stream(s.ints)
                        .mapToObj(x -> x > 50 ? null : "at " + x)
                        .toList();
                return names + " " + names.getClass();
            }),
            leaving(
                    "sorted",
                    s -> Arrays.stream(s.ints).map(s::note).sum()
                            + Arrays.stream(s.ints).sorted().limit(3).sum()),
            leaving("used twice", s -> {
                for (int i = 0; i < s.out.length; i++) s.out[i] = i;
                IntStream stream = Arrays.stream(s.ints).map(s::note);
                return stream.sum() + stream.count();
            }));

    @Property(tries = 16, seed = "1", shrinking = ShrinkingMode.OFF)
    void pipelinesGiveWhatTheJdkGives(@ForAll long seed) {
        Trial.checkAll(WHOLLY_NATIVE, seed);
    }

    @Property(tries = 8, seed = "1", shrinking = ShrinkingMode.OFF)
    void soDoThoseThatNeedJavaOnTheWay(@ForAll long seed) {
        Trial.checkAll(WITH_JAVA, seed);
    }

    @Example
    void theReportNamesWhatNeedsJava() {
        Trial.checkReasons(WITH_JAVA);
    }

    @Property(tries = 3, seed = "1", shrinking = ShrinkingMode.OFF)
    void javaCanTakeOverAnywhereInAPipeline(@ForAll long salt) {
        Trial.checkWithExits(WHOLLY_NATIVE, salt);
    }

    @Example
    void aStreamThatEscapesIsTheJdksOwn() {
        Trial.Code escaping = Jit.engine().strict().wrap((Trial.Code) s -> {
            for (int i = 0; i < s.out.length; i++) s.out[i] = i;
            return Arrays.stream(s.out).map(x -> x + 1);
        });
        Scene scene = new Scene(1);
        IntStream stream = (IntStream) assertDoesNotThrow(() -> escaping.run(scene));
        assertEquals(IntStream.class.getModule(), stream.getClass().getModule());
        assertEquals(scene.out.length * (scene.out.length + 1) / 2, stream.sum());
    }

    @Example
    void aLongListIsStagedAStripAtATime() {
        List<Reading> readings = IntStream.range(0, 300_000)
                .mapToObj(i -> new Reading(i % 7, 1.0 / (i + 1)))
                .toList();
        Trial.Code code = s -> readings.stream()
                .filter(r -> r.sensor() != 3)
                .mapToDouble(Reading::value)
                .sum();
        assertTrue(Trial.reportOf(code).isNative());
        List<Exit> exits = new Translator(null, object -> null, Feedback.NONE)
                .translate(EntryPoint.of(Trial.Code.class.getMethods()[0]), code, new Scene(1))
                .exits();
        assertTrue(exits.stream().anyMatch(exit -> exit.reason() == Exit.Reason.STRIP_END));
    }

    @Example
    void aRefusalNamesTheStage() {
        String refusal = Trial.refusalOf(
                s -> Arrays.stream(s.ints).map(x -> x / 2).distinct().sum());
        assertTrue(refusal.contains("the stream operation distinct"), refusal);
    }

    @Example
    void mathHasTheSameBitsWhereJavaRunsTheStream() throws Exception {
        Trial.Code both = Jit.engine().strict().wrap((Trial.Code) s -> new double[][] {
            IntStream.range(1, 3000).mapToDouble(i -> Math.sin(i) * Math.log(i)).toArray(),
            IntStream.range(1, 3000)
                    .distinct()
                    .mapToDouble(i -> Math.sin(i) * Math.log(i))
                    .toArray()
        });
        double[][] results = (double[][]) Objects.requireNonNull(both.run(new Scene(1)));
        assertArrayEquals(results[0], results[1]);
        assertTrue(Jit.explain(both).isNative(), Jit.explain(both)::toString);
    }

    @Example
    void thisJdkBehavesAsTheStandInsDo() {
        assertTrue(StreamBehaviour.sumsByKahan());
        assertTrue(StreamBehaviour.countsWithoutStages());
        assertTrue(StreamBehaviour.pullsOnDemand());
        assertTrue(StreamBehaviour.collectsToArrayList());
    }
}
