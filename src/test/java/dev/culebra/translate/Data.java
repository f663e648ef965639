package dev.culebra.translate;

import java.util.Arrays;

/** What the tests' kernels read and write. Each run gets a new one. */
final class Data {
    int[] ints = {3, 0, -5, 8, 1, 7, 2, 9};
    int[] out = new int[8];
    long[] longs = {1, -2, 1L << 40, Long.MIN_VALUE};
    double[] doubles = {0.5, -0.0, Double.NaN, 4, -7.25, 1e300};
    byte[] bytes = {1, 2, 3, 4, -5, 6, 7, -8, 9, 10, 11, 12, 13, 14, 15, -16};
    boolean[] flags = {true, false, true};
    int[] missing;
    int[][] rows = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}, {13, 14}, null, {15, 16, 17}};
    int count;
    double total;
    Data next;
    Object extra;

    @Override
    public String toString() {
        Object[] all = {ints, out, longs, doubles, bytes, flags, rows, count, total, next == this ? "this" : next};
        return Arrays.deepToString(all) + (extra instanceof Object[] array ? Arrays.deepToString(array) : "");
    }
}
