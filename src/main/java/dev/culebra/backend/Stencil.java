package dev.culebra.backend;

import java.util.function.Supplier;

/**
 * A piece of machine code with holes, which runs into whatever is put behind it. A hole is a 32-bit field, and is
 * patched by adding a number to it.
 *
 * @param data the constants that the code reads
 * @param holes for each field that is a hole, its offset in the code and then its number
 * @param dataFields the offsets of the fields to which the distance from the code to its data must be added
 * @param listing gives the instructions as they are before they are patched
 */
@SuppressWarnings("ArrayRecordComponent") // Stencils are compared by identity.
public record Stencil(String name, byte[] code, byte[] data, int[] holes, int[] dataFields, Supplier<String> listing) {
    /** The displacements from here on stand for holes. No other access is that far from its address. */
    private static final int FIRST_HOLE = 0x10_0000;

    private static final int HOLE_SPACING = 0x1_0000;

    /** Gives the displacement that stands for a hole in a stencil's IR. A small offset may be added to it. */
    public static int hole(int number) {
        return FIRST_HOLE + number * HOLE_SPACING;
    }

    /** Gives the hole that a displacement stands for, or -1 if it is an ordinary one. */
    public static int holeIn(int displacement) {
        return displacement < FIRST_HOLE ? -1 : (displacement - FIRST_HOLE) / HOLE_SPACING;
    }
}
