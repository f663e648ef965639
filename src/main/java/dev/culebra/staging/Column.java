package dev.culebra.staging;

import dev.culebra.classfile.Primitives;

/** An array of primitives that Java fills before a call, and that native code gets in a slot. */
public final class Column {
    public final int number;

    /** The primitive type of its values. */
    public final Class<?> type;

    /** This is set if native code may store into it. Java then keeps a second copy, to see what has changed. */
    public final boolean isWritten;

    /** This is what one value takes, its second copy included. */
    final int bytes;

    Column(int number, Class<?> type, boolean isWritten) {
        this.number = number;
        this.type = type;
        this.isWritten = isWritten;
        bytes = Primitives.elementOf(type).bytes * (isWritten ? 2 : 1);
    }

    /** Gives the class of the array. Native code cannot be given a {@code boolean[]}, so those values are bytes. */
    public Class<?> storage() {
        return type == boolean.class ? byte[].class : type.arrayType();
    }
}
