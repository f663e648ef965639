package dev.culebra.stream;

import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Gathers primitives into an array, which grows unless the flow's size is known. */
final class ArraySink extends Sink {
    /** The JDK makes no array of a stream that has this many elements. */
    private static final int TOO_MANY = Integer.MAX_VALUE - 8;

    private static final int FIRST_CAPACITY = 1024;

    /** Growing interrupts a vector loop, so an array that is shorter than this grows faster. */
    private static final int SMALL = 1 << 20;

    private final ElementKind kind;
    private final boolean grows;
    private Object array;
    private int count;

    private ArraySink(ElementKind kind, Object array, boolean grows) {
        this.kind = kind;
        this.array = array;
        this.grows = grows;
    }

    static Object arrayOf(Flow flow) {
        boolean grows = !flow.isSized();
        long capacity = grows ? FIRST_CAPACITY : flow.size();
        if (capacity >= TOO_MANY) throw tooMany();
        ArraySink sink = new ArraySink(flow.kind, flow.kind.newArray((int) capacity), grows);
        flow.run(sink);
        return grows ? sink.copy(sink.count) : sink.array;
    }

    @Override
    boolean accept(@Nullable Object element) {
        if (grows && !hasRoom(count, kind.lengthOf(array))) grow();
        kind.store(array, count++, element);
        return true;
    }

    /** The translator knows by its name that this is seldom called. */
    private void grow() {
        if (count == TOO_MANY - 1) throw tooMany();
        array = copy((int) Math.min((count < SMALL ? 4L : 2L) * count, TOO_MANY - 1));
    }

    private Object copy(int length) {
        Object copy = kind.newArray(length);
        System.arraycopy(array, 0, copy, 0, count);
        return copy;
    }

    /** The translator makes this the same test as a bounds check, which is the one that vector code can take on a count. */
    private static boolean hasRoom(int count, int length) {
        return count < length;
    }

    /** Has the JDK throw its own exception. */
    private static RuntimeException tooMany() {
        return new IllegalStateException(LongStream.range(0, TOO_MANY).toArray().length + " elements have fitted");
    }
}
