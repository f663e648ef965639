package dev.culebra;

import org.jspecify.annotations.Nullable;

/**
 * A call could not be compiled, and running it as Java was ruled out by {@link Engine#strict()} or by
 * {@link Jit#compile}. The call has had no effect.
 */
public final class JitException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /**
     * Makes the exception.
     *
     * @param message the construct, where it is, and what to change
     * @param cause the failure behind it, if it was not the code's fault
     */
    public JitException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
