package dev.culebra.programs;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.SplittableRandom;

/** The lists and views that generated kernels are given, and what the kernels do with them. */
public final class Lists {
    private Lists() {}

    /** A list of at least four numbers. {@code shape} decides its class and its length. */
    @SuppressWarnings("JdkObsolete")
    static List<Integer> random(SplittableRandom shape, Values values) {
        Integer[] numbers = new Integer[shape.nextInt(4, 8)];
        Arrays.setAll(numbers, _ -> (int) values.nextLong());
        List<Integer> list = switch (shape.nextInt(10)) {
            case 0, 1, 2 -> new ArrayList<>(List.of(numbers));
            case 3, 4 -> List.of(numbers);
            case 5, 6 -> Arrays.asList(numbers);
            case 7 -> new LinkedList<>(List.of(numbers));
            case 8 -> new Drifting();
            default -> new Doubling(List.of(numbers));
        };
        return switch (shape.nextInt(12)) {
            case 0, 1, 2, 3 -> Collections.unmodifiableList(list);
            case 4 -> Collections.unmodifiableList(list.reversed());
            case 5 -> list.subList(0, 4);
            default -> list;
        };
    }

    /** Its elements change as they are read, and it is serialized as a plain list. */
    private static final class Drifting extends AbstractList<Integer> implements Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public Integer get(int index) {
            Fixtures.note(index + 1);
            return (int) Fixtures.effects;
        }

        @Override
        public int size() {
            return 4;
        }

        private Object writeReplace() {
            return new ArrayList<>(List.of(0, 0, 0, 0));
        }
    }

    /** Its iterator, which it inherits, does not agree with its {@code get}. */
    private static final class Doubling extends ArrayList<Integer> {
        private static final long serialVersionUID = 1;

        Doubling(List<Integer> numbers) {
            super(numbers);
        }

        @Override
        public Integer get(int index) {
            return 2 * super.get(index);
        }
    }

    public static int hash(List<Integer> list, int seed) {
        int hash = seed;
        for (int number : list) hash = 31 * hash + number;
        return hash;
    }

    public static Iterator<Integer> after(List<Integer> list, int count) {
        Iterator<Integer> rest = list.iterator();
        for (int k = 0; k < count; k++) rest.next();
        return rest;
    }
}
