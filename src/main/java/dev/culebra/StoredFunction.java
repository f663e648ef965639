package dev.culebra;

import dev.culebra.engine.options.Settings;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serializable;

/**
 * A wrapped function in a stream, in version 3 of that format: the lambda, to be wrapped again by whoever reads it. The
 * stream can make the reader's default options stricter but not looser, so a lookup and trust in mapped files do not
 * travel. Version 2 lacks {@code fastMath}, and so reads as false.
 *
 * @param lambda the function inside the wrapper
 * @param strict whether its engine is strict
 * @param ceiling the best instruction set that its engine may use
 * @param fastMath whether its engine may reorder sums; that is part of its meaning, so the reader's default does not count
 */
record StoredFunction(Serializable lambda, boolean strict, Isa ceiling, boolean fastMath) implements Serializable {
    private static final long serialVersionUID = 3;

    private Object readResolve() throws ObjectStreamException {
        if (lambda == null || ceiling == null) throw new InvalidObjectException("a wrapped function is incomplete");
        Engine engine = fastMath ? Jit.engine().fastMath() : Jit.engine().exactMath();
        if (strict) engine = engine.strict();
        return (ceiling.ordinal() < Settings.CEILING.ordinal() ? engine.isa(ceiling) : engine).wrap(lambda);
    }
}
