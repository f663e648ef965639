package dev.culebra.cli;

/** A command could not do its work, for a reason that its message gives in full. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;

    Failure(String message) {
        super(message);
    }
}
