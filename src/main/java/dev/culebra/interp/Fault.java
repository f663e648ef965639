package dev.culebra.interp;

/** An instruction did what the IR leaves undefined. {@link Execution} adds which instruction it was. */
final class Fault extends RuntimeException {
    private static final long serialVersionUID = 1;

    Fault(String complaint) {
        super(complaint);
    }
}
