package dev.culebra.vector.lanes;

import dev.culebra.ir.Value;
import java.util.Arrays;
import java.util.HashSet;

/**
 * Turns vectors of like fields into the records that they make in memory, and back. Shuffles that cross the halves of a
 * 256-bit vector are slow, so it uses few of those.
 */
public final class Interleaving {
    /** A shuffle is cheap if it stays within blocks of this many bits. */
    private static final int BLOCK_BITS = 128;

    private Interleaving() {}

    /** Gives as many vectors as there are fields, of which there are several: lane 0 of each field, then lane 1 of each, and so on. */
    public static Value[] interleave(StripBuilder strips, Value[] fields) {
        int size = fields.length;
        int width = strips.width;
        int block = BLOCK_BITS / fields[0].type.kind.bits;
        boolean areDistinct = new HashSet<>(Arrays.asList(fields)).size() > 1;
        if (Integer.bitCount(size) == 1 && width == 2 * block && areDistinct) return zipped(strips, fields, block);
        Value[] placed = fields.clone();
        // With an odd size no two lanes of a field come to the same lane, so one shuffle places them all.
        boolean isPlaced = size % 2 == 1 && areDistinct;
        for (int f = 0; f < size && isPlaced; f++) {
            int[] lanes = new int[width];
            for (int k = 0; k < width; k++) lanes[(k * size + f) % width] = k;
            placed[f] = strips.pick(new Value[] {fields[f]}, lanes);
        }
        Value[] pieces = new Value[size];
        for (int piece = 0; piece < size; piece++) {
            int[] lanes = new int[width];
            for (int k = 0; k < width; k++) {
                int element = piece * width + k;
                lanes[k] = element % size * width + (isPlaced ? k : element / size);
            }
            pieces[piece] = strips.pick(placed, lanes);
        }
        return pieces;
    }

    /** Interleaves within each half by rounds of zips, and then pairs up the halves. */
    private static Value[] zipped(StripBuilder strips, Value[] fields, int block) {
        int size = fields.length;
        int width = strips.width;
        Value[] current = fields;
        for (int round = 1; round < size; round *= 2) {
            Value[] next = new Value[size];
            for (int j = 0; j < size; j++) {
                int[] lanes = new int[width];
                for (int k = 0; k < width; k++)
                    lanes[k] = k % 2 * width + k / block * block + (j % 2 * block + k % block) / 2;
                next[j] = strips.pick(new Value[] {current[j / 2], current[j / 2 + size / 2]}, lanes);
            }
            current = next;
        }
        Value[] pieces = new Value[size];
        for (int piece = 0; piece < size; piece++) {
            int[] lanes = new int[width];
            for (int k = 0; k < width; k++) {
                int chunk = 2 * piece + k / block;
                lanes[k] = chunk % size * width + chunk / size * block + k % block;
            }
            pieces[piece] = strips.pick(current, lanes);
        }
        return pieces;
    }

    /** Gives one field back from what {@link #interleave} made. */
    public static Value field(StripBuilder strips, Value[] pieces, int field) {
        int[] lanes = new int[strips.width];
        for (int k = 0; k < lanes.length; k++) lanes[k] = k * pieces.length + field;
        return strips.pick(pieces, lanes);
    }
}
