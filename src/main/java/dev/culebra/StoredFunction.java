package dev.culebra;

import dev.culebra.engine.options.Settings;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serializable;

/**
 * A wrapped function in a stream, in version 2 of that format: the lambda, to be wrapped again by whoever reads it. The
 * stream can make the reader's default options stricter but not looser, so a lookup and trust in mapped files do not
 * travel.
 *
 * @param lambda the function inside the wrapper
 * @param strict whether its engine is strict
 * @param ceiling the best instruction set that its engine may use
 */
record StoredFunction(Serializable lambda, boolean strict, Isa ceiling) implements Serializable {
    private static final long serialVersionUID = 2;

    private Object readResolve() throws ObjectStreamException {
        if (lambda == null || ceiling == null) throw new InvalidObjectException("a wrapped function is incomplete");
        Engine engine = strict ? Jit.engine().strict() : Jit.engine();
        return (ceiling.ordinal() < Settings.CEILING.ordinal() ? engine.isa(ceiling) : engine).wrap(lambda);
    }
}
