package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static dev.culebra.translate.Oracle.agreesWithExits;
import static dev.culebra.translate.Oracle.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.culebra.Jit;
import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Only the JDK's plain collections are read ahead, and nothing that stands in for them is ever seen. */
@SuppressWarnings({"JdkObsolete", "IdentityBinaryExpression"})
class CollectionsTest {
    private static List<List<Integer>> plainLists() {
        List<Integer> three = List.of(1, 2, 3);
        return List.of(
                three,
                List.of(1),
                three.subList(1, 3),
                new ArrayList<>(three),
                new LinkedList<>(three),
                Arrays.asList(1, 2, 3),
                Collections.singletonList(1));
    }

    record Rest(Iterator<Integer> iterator) {
        @Override
        public String toString() {
            StringBuilder text = new StringBuilder(iterator.getClass().getName());
            iterator.forEachRemaining(text::append);
            return text.toString();
        }
    }

    @Test
    void anIteratorComesBackAsTheListsOwn() {
        for (List<Integer> list : plainLists()) {
            agrees((n, d) -> {
                Iterator<Integer> iterator = list.iterator();
                d.out[0] = iterator.next();
                if (n > 2) d.out[1] = iterator.next();
                if (n == 7) throw new IllegalStateException("left " + new Rest(iterator));
                return new Rest(iterator);
            });
        }
    }

    @Test
    void anIteratorsClassIsLeftToJava() {
        for (List<Integer> list : List.of(List.of(1), Arrays.asList(1, 2), Collections.<Integer>emptyList())) {
            agreesWithExits(d -> {}, (n, d) -> switch (n) {
                case 1 -> list.iterator().getClass();
                case 2 -> list.iterator() instanceof ListIterator;
                case 3 -> ((ListIterator<Integer>) list.iterator()).nextIndex();
                case 4 -> list.iterator() == list.iterator();
                default -> list.iterator().hasNext();
            });
        }
    }

    @Test
    void aViewOfAPlainListIsNative() {
        for (List<Integer> list : plainLists()) {
            List<Integer> view = Collections.unmodifiableList(list);
            agrees((n, d) -> (d.out[0] = 1) + view.get(Math.abs(n) % view.size()));
        }
        // HotSpot may drop the message of an array's own exception, so this list is one that throws explicitly.
        List<Integer> checked = Collections.unmodifiableList(new LinkedList<>(List.of(1, 2, 3)));
        agrees((n, d) -> (d.out[0] = 1) + checked.get(n));
    }

    static final class Counter extends AbstractList<Integer> implements Serializable {
        private static final long serialVersionUID = 1;
        int calls;

        @Override
        public Integer get(int index) {
            return ++calls;
        }

        @Override
        public int size() {
            return ++calls;
        }

        private Object writeReplace() {
            calls++;
            return new ArrayList<>(List.of(0));
        }
    }

    @Test
    void aForeignListIsNotRunWhileItIsLookedAt() {
        Counter counter = new Counter();
        List<Integer> view = Collections.unmodifiableList(counter);
        refuses("List.get", (n, d) -> view.get(0));
        assertEquals(0, counter.calls);
    }

    @Test
    void aViewOfAnotherListIsAnotherVersion() {
        List<?>[] current = {Collections.unmodifiableList(new LinkedList<>(List.of(5)))};
        IntUnaryOperator twice = Jit.wrap(n -> (Integer) current[0].get(n) - (Integer) current[0].get(n));
        assertEquals(0, twice.applyAsInt(0));
        assertTrue(Jit.explain(twice).isNative());
        Counter counter = new Counter();
        current[0] = Collections.unmodifiableList(counter);
        assertEquals(-1, twice.applyAsInt(0));
        assertEquals(2, counter.calls);
    }

    @Test
    void aLazyListIsNotReadAhead() throws ReflectiveOperationException {
        assumeTrue(Runtime.version().feature() == 25);
        int[] calls = {0};
        IntFunction<Integer> maker = index -> ++calls[0];
        List<?> lazy = (List<?>) Class.forName("java.lang.StableValue")
                .getMethod("list", int.class, IntFunction.class)
                .invoke(null, 3, maker);
        for (List<?> list : List.of(lazy, lazy.subList(0, 2), Collections.unmodifiableList(lazy))) {
            refuses("List.get", (n, d) -> list.get(1));
        }
        assertEquals(0, calls[0]);
    }

    private static boolean hasLazyStarted;

    enum Lazy {
        ONLY;

        static {
            hasLazyStarted = true;
        }
    }

    @Test
    void lookingUpAnEnumsConstantInitialisesItNoSoonerThanJava() {
        IntUnaryOperator rarely =
                Jit.wrap(n -> n < 0 ? Enum.valueOf(Lazy.class, "ONLY").ordinal() : n);
        assertEquals(1, rarely.applyAsInt(1));
        assertTrue(Jit.explain(rarely).isNative());
        assertFalse(hasLazyStarted);
        assertEquals(0, rarely.applyAsInt(-1));
        assertTrue(hasLazyStarted);
    }

    @Test
    void aMapThatAReadChangesIsRefused() {
        Map<String, Integer> byAccess = new LinkedHashMap<>(4, 1, true);
        byAccess.put("a", 1);
        byAccess.put("b", 2);
        refuses("Map.get", (n, d) -> byAccess.get("a"));
        assertEquals(List.of("a", "b"), List.copyOf(byAccess.keySet()));
    }

    @Test
    void aLookupRunsNoCodeOfTheOtherKeys() {
        boolean[] wasAsked = {false};
        Map<Object, Integer> map = new HashMap<>();
        for (int k = 0; k < 100; k++) {
            map.put(
                    new Object() {
                        @Override
                        public int hashCode() {
                            return "a".hashCode();
                        }

                        @Override
                        public boolean equals(Object other) {
                            wasAsked[0] = true;
                            return this == other;
                        }
                    },
                    k);
        }
        map.put("a", 7);
        wasAsked[0] = false;
        agrees((n, d) -> map.get("a") + n);
        assertFalse(wasAsked[0]);
    }
}
