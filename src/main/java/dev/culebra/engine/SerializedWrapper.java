package dev.culebra.engine;

import dev.culebra.Isa;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serializable;

/**
 * A wrapped function in a stream: the lambda, to be wrapped again by whoever reads it. The stream can make the reader's
 * default options stricter but not looser, so a lookup and trust in mapped files do not travel.
 */
record SerializedWrapper(Serializable lambda, boolean strict, Isa ceiling) implements Serializable {
    private static final long serialVersionUID = 1;

    SerializedWrapper(Object lambda, Options options) {
        this((Serializable) lambda, options.strict(), options.ceiling());
    }

    private Object readResolve() throws ObjectStreamException {
        if (lambda == null || ceiling == null) throw new InvalidObjectException("a wrapped function is incomplete");
        Options options = strict ? Options.DEFAULT.withStrict() : Options.DEFAULT;
        return Wrappers.wrap(lambda, ceiling.compareTo(options.ceiling()) < 0 ? options.withIsa(ceiling) : options);
    }
}
