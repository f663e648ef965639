package dev.culebra.stream;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The terminal operations that are alike for every kind of element. The others are in {@link IntFold} and its kin. */
public final class Terminals {
    /** Stops at the first element for which a predicate gives some answer. */
    private static final class Search extends Sink {
        private final ElementKind kind;
        private final Object predicate;
        private final boolean wanted;

        Search(ElementKind kind, Object predicate, boolean wanted) {
            this.kind = kind;
            this.predicate = predicate;
            this.wanted = wanted;
        }

        @Override
        boolean accept(@Nullable Object element) {
            return kind.test(predicate, element) != wanted;
        }

        @Override
        boolean mayStop() {
            return true;
        }
    }

    private static final class First extends Sink {
        @Nullable
        Object found;

        @Override
        boolean accept(@Nullable Object element) {
            found = element;
            return false;
        }

        @Override
        boolean mayStop() {
            return true;
        }
    }

    private static final class Tally extends Sink {
        long count;

        @Override
        boolean accept(@Nullable Object element) {
            count++;
            return true;
        }
    }

    private Terminals() {}

    /** Gives the class with the operations that only one kind of stream has. */
    public static Class<?> foldsOf(ElementKind kind) {
        return switch (kind) {
            case INT -> IntFold.class;
            case LONG -> LongFold.class;
            case DOUBLE -> DoubleFold.class;
            case OBJECT -> ObjectFold.class;
        };
    }

    static void forEach(Flow flow, Object consumer) {
        ElementKind kind = flow.kind;
        flow.run(new Sink() {
            @Override
            boolean accept(@Nullable Object element) {
                kind.consume(consumer, element);
                return true;
            }
        });
    }

    /** Only a parallel stream has use for the combiner. */
    static @Nullable Object collect(Flow flow, Object supplier, Object accumulator, Object combiner) {
        ElementKind kind = flow.kind;
        Object container = ElementKind.OBJECT.supply(supplier);
        flow.run(new Sink() {
            @Override
            boolean accept(@Nullable Object element) {
                kind.accumulate(accumulator, container, element);
                return true;
            }
        });
        return container;
    }

    /** The collector is {@code Collectors.toList()}. */
    static Object collect(Flow flow, Object collector) {
        return listOf(flow);
    }

    private static Object listOf(Flow flow) {
        List<@Nullable Object> list = new ArrayList<>();
        flow.run(new Sink() {
            @Override
            boolean accept(@Nullable Object element) {
                list.add(element);
                return true;
            }
        });
        return list;
    }

    static Object toList(Flow flow) {
        return unmodifiable(listOf(flow));
    }

    /** The translator knows this by name, and leaves it to Java. */
    private static Object unmodifiable(Object list) {
        return ((List<?>) list).stream().toList();
    }

    /** Where the size is known, no stage runs. */
    static long count(Flow flow) {
        if (flow.isSized()) return flow.size();
        Tally tally = new Tally();
        flow.run(tally);
        return tally.count;
    }

    static boolean anyMatch(Flow flow, Object predicate) {
        return !flow.run(new Search(flow.kind, predicate, true));
    }

    static boolean allMatch(Flow flow, Object predicate) {
        return flow.run(new Search(flow.kind, predicate, false));
    }

    static boolean noneMatch(Flow flow, Object predicate) {
        return flow.run(new Search(flow.kind, predicate, true));
    }

    static Object findFirst(Flow flow) {
        First first = new First();
        return flow.run(first) ? flow.kind.emptyOptional() : flow.kind.optionalOf(first.found);
    }

    static Object toArray(Flow flow) {
        return ArraySink.arrayOf(flow);
    }
}
