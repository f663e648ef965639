package dev.culebra.engine.options;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Makes the objects of the public package that the engine hands to users, so that the engine need not know it. */
public interface ApiObjects {
    /** The exception for a call that cannot be compiled and may not run as Java. */
    RuntimeException refusal(String message, @Nullable Throwable cause);

    /** What is serialized in place of a wrapped lambda. */
    Serializable storedForm(Serializable lambda, Options options);
}
