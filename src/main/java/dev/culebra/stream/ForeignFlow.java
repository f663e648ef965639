package dev.culebra.stream;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A real stream, which the function of a flatMap has made because Java took over in it. It goes through the JDK's own
 * flatMap, which closes it and asks it for just as many elements as it would have.
 */
final class ForeignFlow extends Flow {
    private final Object stream;
    private final boolean mayStop;

    ForeignFlow(Object stream, boolean mayStop) {
        super(ElementKind.OBJECT);
        this.stream = stream;
        this.mayStop = mayStop;
    }

    @Override
    boolean run(Sink sink) {
        Stream<?> elements = flattened(Stream.of(stream));
        if (mayStop) return elements.allMatch(element -> sink.accept(element));
        elements.forEach(element -> sink.accept(element));
        return true;
    }

    private Stream<?> flattened(Stream<Object> one) {
        if (stream instanceof IntStream)
            return one.flatMapToInt(IntStream.class::cast).boxed();
        if (stream instanceof LongStream)
            return one.flatMapToLong(LongStream.class::cast).boxed();
        if (stream instanceof DoubleStream)
            return one.flatMapToDouble(DoubleStream.class::cast).boxed();
        return one.flatMap(objects -> (Stream<?>) objects);
    }
}
