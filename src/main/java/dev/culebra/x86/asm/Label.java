package dev.culebra.x86.asm;

import org.jspecify.annotations.Nullable;

/** A place in the code, which may be named before it is bound. */
public final class Label {
    /** What a listing calls it. One that has no name is numbered there. */
    @Nullable
    String name;

    /** Its offset among the bytes of fixed size, or -1 until it is bound. */
    int offset = -1;
    /** How many jumps and paddings come before it. */
    int gaps;

    public Label() {}

    public Label(String name) {
        this.name = name;
    }
}
