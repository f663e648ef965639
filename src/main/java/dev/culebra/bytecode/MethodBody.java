package dev.culebra.bytecode;

/** A method's bytecode. */
public final class MethodBody {
    String listing() {
        return "";
    }
}
