package example;

import java.util.SplittableRandom;

/** A batch of loans, as columns. A native call for each row would cost more than it saves. */
record Loans(double[] principal, double[] rate, int[] months) {
    static final int ROWS = 65_536;

    /** Stands in for reading a batch from storage. */
    static Loans read(int batch) {
        SplittableRandom random = new SplittableRandom(batch);
        return new Loans(
                random.doubles(ROWS, 5_000, 900_000).toArray(),
                random.doubles(ROWS, 0.01, 0.12).toArray(),
                random.ints(ROWS, 12, 361).toArray());
    }
}
