package dev.culebra.x86.asm;

import org.jspecify.annotations.Nullable;

/** A place in the code, which may be named before it is bound. */
public final class Label {
    /** A listing shows this name, and numbers a label that has none. */
    @Nullable
    String name;

    /** This is its offset among the bytes of fixed size, or -1 until it is bound. */
    int offset = -1;
    /** This is how many jumps and paddings come before it. */
    int gaps;

    public Label() {}

    public Label(String name) {
        this.name = name;
    }
}
