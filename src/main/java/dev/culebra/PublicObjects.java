package dev.culebra;

import dev.culebra.engine.options.ApiObjects;
import dev.culebra.engine.options.Options;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Makes this package's objects for the engine. */
final class PublicObjects implements ApiObjects {
    @Override
    public RuntimeException refusal(String message, @Nullable Throwable cause) {
        return new JitException(message, cause);
    }

    @Override
    public Serializable storedForm(Serializable lambda, Options options) {
        return new StoredFunction(
                lambda, options.strict(), Isa.valueOf(options.ceiling().name()), options.fastMath());
    }
}
