package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** Kahan's sum. A plain sum is kept beside it, since an infinite term turns the compensation into NaN. */
final class CompensatedSum extends Sink {
    long count;
    private double sum;
    /** This is how much too large the sum is. */
    private double excess;

    private double plain;

    static CompensatedSum of(Flow flow) {
        CompensatedSum sum = new CompensatedSum();
        flow.run(sum);
        return sum;
    }

    @Override
    @SuppressWarnings("NullAway") // Only a stream of objects has null elements.
    boolean accept(@Nullable Object element) {
        double term = (Double) element;
        double corrected = term - excess;
        double next = sum + corrected;
        excess = (next - sum) - corrected;
        sum = next;
        plain += term;
        count++;
        return true;
    }

    double total() {
        double total = sum - excess;
        return Double.isNaN(total) && Double.isInfinite(plain) ? plain : total;
    }
}
