package dev.culebra.stream;

import dev.culebra.classfile.Snippets;
import dev.culebra.stream.FilteredFlow.Passing;
import dev.culebra.stream.IndexedFlow.Backing;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sources and the intermediate operations. Each takes the kind of the stream that it gives, and then the arguments of
 * the JDK's method, with a flow in place of a stream. None ever runs as Java: where one throws, Java calls the real method.
 */
@SuppressWarnings("unused")
public final class Pipelines implements Snippets {
    private Pipelines() {}

    // The translator does these itself.

    /** Gives what the program holds as a stream. */
    private static native Object stream(Flow flow, ElementKind kind);

    /** Leaves the current call of the program to Java. */
    private static native void refuse(String construct, String advice);

    private static native boolean isResizable(Object list);

    private static native boolean sizesDraws(Object generator);

    private static Object open(Flow flow) {
        return stream(flow, flow.kind);
    }

    // Sources

    static Object range(ElementKind kind, int from, int to) {
        return open(new IndexedFlow(kind, Backing.INDEX, null, from, Math.max(from, to)));
    }

    static Object rangeClosed(ElementKind kind, int from, int last) {
        if (from == Integer.MIN_VALUE)
            refuse("a closed range from Integer.MIN_VALUE", "Start one later, and treat the first value by itself.");
        return open(new IndexedFlow(kind, Backing.NEXT_INDEX, null, from - 1, Math.max(from - 1, last)));
    }

    static Object range(ElementKind kind, long from, long to) {
        if (from < 0 && to > from + Long.MAX_VALUE) refuseLongRange();
        return open(new LongRangeFlow(from, Math.max(from, to) - from));
    }

    static Object rangeClosed(ElementKind kind, long from, long last) {
        if (from <= 0 && last >= from + Long.MAX_VALUE) refuseLongRange();
        return open(new LongRangeFlow(from, from <= last ? last - from + 1 : 0));
    }

    private static void refuseLongRange() {
        refuse("a range of more than Long.MAX_VALUE elements", "Give it a nearer end.");
    }

    static Object empty(ElementKind kind) {
        return open(new IndexedFlow(kind, Backing.ARRAY, kind.newArray(0), 0, 0));
    }

    static Object single(ElementKind kind, @Nullable Object element) {
        return open(new IndexedFlow(kind, Backing.ONE_ELEMENT, element, 0, 1));
    }

    static Object array(ElementKind kind, Object array) {
        return open(new IndexedFlow(kind, Backing.ARRAY, array, 0, kind.lengthOf(array)));
    }

    static Object array(ElementKind kind, Object array, int from, int to) {
        if (array == null || from < 0 || from > to || to > kind.lengthOf(array)) throw new IndexOutOfBoundsException();
        return open(new IndexedFlow(kind, Backing.ARRAY, array, from, to));
    }

    static Object list(ElementKind kind, Object list) {
        int size = ((List<?>) list).size();
        return open(
                isResizable(list)
                        ? new IndexedFlow.OfResizableList(list, 0, size)
                        : new IndexedFlow(kind, Backing.LIST, list, 0, size));
    }

    static Object bits(ElementKind kind, Object set) {
        return open(new BitsFlow((BitSet) set));
    }

    static Object chars(ElementKind kind, Object text) {
        return open(new IndexedFlow(kind, Backing.STRING, text, 0, ((String) text).length()));
    }

    static Object iterate(ElementKind kind, @Nullable Object seed, Object function) {
        return open(new IteratedFlow(kind, seed, null, function));
    }

    static Object iterate(ElementKind kind, @Nullable Object seed, Object condition, Object function) {
        return open(new IteratedFlow(kind, seed, condition, function));
    }

    static Object generate(ElementKind kind, Object supplier) {
        return open(new GeneratedFlow(kind, supplier, null, false));
    }

    static Object draws(ElementKind kind, Object generator) {
        return drawn(kind, generator, null, null, null);
    }

    static Object draws(ElementKind kind, Object generator, long count) {
        if (count < 0) throw new IllegalArgumentException();
        return drawn(kind, generator, new LongRangeFlow(0, count), null, null);
    }

    static Object draws(ElementKind kind, Object generator, int origin, int bound) {
        if (origin >= bound) throw new IllegalArgumentException();
        return drawn(kind, generator, null, origin, bound);
    }

    static Object draws(ElementKind kind, Object generator, long count, int origin, int bound) {
        if (count < 0 || origin >= bound) throw new IllegalArgumentException();
        return drawn(kind, generator, new LongRangeFlow(0, count), origin, bound);
    }

    static Object draws(ElementKind kind, Object generator, long origin, long bound) {
        if (origin >= bound) throw new IllegalArgumentException();
        return drawn(kind, generator, null, origin, bound);
    }

    static Object draws(ElementKind kind, Object generator, long count, long origin, long bound) {
        if (count < 0 || origin >= bound) throw new IllegalArgumentException();
        return drawn(kind, generator, new LongRangeFlow(0, count), origin, bound);
    }

    static Object draws(ElementKind kind, Object generator, double origin, double bound) {
        requireFinite(origin, bound);
        if (!(origin < bound)) throw new IllegalArgumentException();
        return drawn(kind, generator, null, origin, bound);
    }

    static Object draws(ElementKind kind, Object generator, long count, double origin, double bound) {
        requireFinite(origin, bound);
        if (count < 0 || !(origin < bound)) throw new IllegalArgumentException();
        return drawn(kind, generator, new LongRangeFlow(0, count), origin, bound);
    }

    private static void requireFinite(double origin, double bound) {
        if (!Double.isFinite(bound - origin))
            refuse("a stream of doubles whose range is not finite", "Narrow the range.");
    }

    private static Object drawn(
            ElementKind kind,
            Object generator,
            @Nullable Flow counter,
            @Nullable Object origin,
            @Nullable Object bound) {
        return open(
                new GeneratedFlow(kind, new RandomValues(generator, origin, bound), counter, sizesDraws(generator)));
    }

    // Intermediate operations

    static Object map(ElementKind kind, Flow flow, Object function) {
        return open(new MappedFlow(kind, flow, function));
    }

    static Object convert(ElementKind kind, Flow flow) {
        return open(new MappedFlow(kind, flow, null));
    }

    static Object peek(ElementKind kind, Flow flow, Object consumer) {
        return open(new MappedFlow.Peeked(flow, consumer));
    }

    static Object filter(ElementKind kind, Flow flow, Object predicate) {
        return open(new FilteredFlow(flow, Passing.EACH_MATCH, predicate));
    }

    static Object takeWhile(ElementKind kind, Flow flow, Object predicate) {
        return open(new FilteredFlow(flow, Passing.WHILE_MATCHING, predicate));
    }

    static Object dropWhile(ElementKind kind, Flow flow, Object predicate) {
        return open(new FilteredFlow(flow, Passing.FROM_FIRST_MISMATCH, predicate));
    }

    static Object limit(ElementKind kind, Flow flow, long limit) {
        if (limit < 0) throw new IllegalArgumentException();
        return open(new LimitedFlow(flow, limit));
    }

    static Object skip(ElementKind kind, Flow flow, long skipped) {
        if (skipped < 0) throw new IllegalArgumentException();
        return open(new SkippedFlow(flow, skipped));
    }

    static Object flatMap(ElementKind kind, Flow flow, Object function) {
        return open(new FlattenedFlow(kind, flow, function));
    }

    /** JDKs differ in how far ahead they run an inner stream that is itself flattened, if the outer one may stop. */
    static Object flowOf(Flow inner, boolean mayStop) {
        if (mayStop && inner.flattens()) {
            refuse(
                    "a flatMap inside a flatMap, in a stream that may stop early",
                    "Chain the two one after the other, or write nested loops.");
        }
        return inner;
    }
}
