package dev.culebra.cli;

/** A command could not do its work, for a reason that its message gives in full. */
final class CommandFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    CommandFailure(String message) {
        super(message);
    }
}
