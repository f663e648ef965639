package dev.culebra.translate.jdk;

import static dev.culebra.translate.jdk.Trial.leaving;
import static dev.culebra.translate.jdk.Trial.of;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Jit;
import dev.culebra.translate.jdk.Scene.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Appending to lists and builders, which waits in a log, against the running JDK. */
class AppendsTest {
    private static final class Cell {
        int value;
        final String name;

        Cell(int value, String name) {
            this.value = value;
            this.name = name;
        }

        @Override
        public String toString() {
            return name + value;
        }
    }

    /** A list of primitives in the manner of the libraries for those. */
    private static final class IntList {
        private static final int[] NONE = {};

        int[] values = NONE;
        int size;

        void add(int value) {
            if (size == values.length) values = values == NONE ? new int[4] : Arrays.copyOf(values, size + size / 2);
            values[size++] = value;
        }
    }

    static {
        var _ = new IntList();
    }

    private static final List<Trial> TRIALS = List.of(
            of(s -> {
                for (int i = 0; i < s.n; i++)
                    s.builder.append(s.ints[i]).append(s.words[i]).append('\n');
                return Stream.of(s.words).flatMapToInt(String::chars).sum();
            }),
            of(s -> {
                for (int i = 0; i < 150 * s.n; i++)
                    s.results.add(i % 3 == 0 ? (Object) s.results.size() : (Object) (i / 2.0));
                return null;
            }),
            of(s -> {
                for (int i = 0; i < 9 * s.n; i++) if (s.ints[i / 8] > 9) s.results.add(i);
                return s.results.size();
            }),
            of(s -> {
                for (int i = 0; i < s.ints.length && s.results.size() < 70 + s.k; i++) {
                    s.results.add(s.doubles[i]);
                    if (s.ints[i] > 70) s.results.addLast(s.ints[i] > 80 ? (Object) s.text : (Object) (char) i);
                    if (s.ints[i] < 0) s.results.add(null);
                }
                return s.results.isEmpty();
            }),
            of(s -> {
                for (int i = 0; i < s.n; i++) {
                    for (int j = 0; j < i; j++) if (s.ints[i] == s.ints[j]) s.results.add(new int[] {i, j});
                    if (s.ints[i] % 2 == 0) s.results.add(new Reading(i, s.doubles[i]));
                    if (s.ints[i] % 3 == 0) s.results.add(new Cell(i, "at " + s.longs[i]));
                }
                return null;
            }),
            of(s -> {
                List<Reading> chosen = new ArrayList<>(s.n);
                for (Reading reading : s.growing) if (reading.sensor() > s.k) chosen.add(reading);
                return chosen;
            }),
            of(s -> {
                Arrays.stream(s.longs).filter(x -> x > 0).forEach(s.results::add);
                return s.fixed.stream().map(Reading::value).collect(ArrayList::new, ArrayList::add, ArrayList::addAll);
            }),
            of(s -> {
                for (byte b : s.bytes) s.builder.append(Character.forDigit(b >> 4 & 15, 16));
                return null;
            }),
            leaving("toString", s -> {
                StringBuilder text = s.n > 9 ? new StringBuilder(s.k) : new StringBuilder(s.text);
                for (int i = 0; i < s.ints.length; i++)
                    text.append(s.ints[i]).append(", ").append(s.doubles[i] > 0).append((float) i);
                return text.toString() + text.capacity();
            }),
            leaving("toHexString", s -> {
                for (int x : s.ints) s.results.add(x > 90 ? Integer.toHexString(s.results.size()) : x);
                return null;
            }),
            leaving("also read", s -> {
                for (int i = 0; i < s.growing.size() && i < 200; i++) {
                    if (s.growing.get(i).sensor() == 6) s.growing.add(new Reading(s.note(i) % 7, 0));
                }
                return s.growing;
            }),
            leaving("also read", s -> {
                List<Reading> either = s.k > 3 ? s.growing : new ArrayList<>();
                for (Reading reading : s.growing) if (s.note(reading.sensor()) == 6) either.add(reading);
                return null;
            }),
            leaving("uses afterwards", s -> {
                for (int x : s.ints) {
                    if (x < 90) continue;
                    Cell cell = new Cell(x, "");
                    s.results.add(cell);
                    cell.value++;
                }
                return null;
            }),
            leaving("same array", s -> {
                IntList list = new IntList();
                for (int i = 0; i < 9 * s.ints.length; i++) if (s.ints[i / 9] > 9) list.add(i);
                return Arrays.copyOf(list.values, list.size);
            }));

    @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
    void kernelsDoWhatTheJdkDoes(@ForAll long seed) {
        Trial.checkAll(TRIALS, seed);
    }

    @Example
    void theReportNamesWhatNeedsJava() {
        Trial.checkReasons(TRIALS);
    }

    @Property(tries = 1, seed = "1", shrinking = ShrinkingMode.OFF)
    void javaCanTakeOverAnywhere(@ForAll long salt) {
        Trial.checkWithExits(TRIALS, salt);
    }

    @Example
    void aListThatIsAlsoReadThroughAViewGetsItsElementsAtOnce() {
        List<Integer> list = new ArrayList<>(List.of(1));
        List<Integer> view = Collections.unmodifiableList(list);
        int[] sizes = new int[99];
        Jit.engine().strict().run(() -> {
            for (int i = 0; i < sizes.length; i++) {
                if (i % 10 == 0) list.add(i);
                sizes[i] = view.size();
            }
        });
        assertEquals(11, sizes[98]);
    }
}
