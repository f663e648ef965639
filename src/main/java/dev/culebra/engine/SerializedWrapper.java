package dev.culebra.engine;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.engine.options.Settings;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serializable;

/** Reads version 1 of a serialized wrapped function, whose streams name this class. Nothing writes it any more. */
record SerializedWrapper(Serializable lambda, boolean strict, Isa ceiling) implements Serializable {
    private static final long serialVersionUID = 1;

    private Object readResolve() throws ObjectStreamException {
        if (lambda == null || ceiling == null) throw new InvalidObjectException("a wrapped function is incomplete");
        Engine engine = (strict ? Jit.engine().strict() : Jit.engine()).exactMath();
        return (ceiling.ordinal() < Settings.CEILING.ordinal() ? engine.isa(ceiling) : engine).wrap(lambda);
    }
}
