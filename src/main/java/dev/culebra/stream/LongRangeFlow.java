package dev.culebra.stream;

/** Consecutive longs. */
final class LongRangeFlow extends Flow {
    /** Vector loops count in ints, so a longer range goes a part at a time. */
    private static final int PART = 1 << 30;

    private final long first;
    private final long count;

    LongRangeFlow(long first, long count) {
        super(ElementKind.LONG);
        this.first = first;
        this.count = count;
    }

    @Override
    boolean run(Sink sink) {
        for (long done = 0; done < count; done += Math.min(count - done, PART)) {
            long start = first + done;
            for (int i = 0, end = (int) Math.min(count - done, PART); i < end; i++)
                if (!sink.accept(start + i)) return false;
        }
        return true;
    }

    @Override
    boolean isSized() {
        return true;
    }

    @Override
    long size() {
        return count;
    }

    @Override
    Flow head(long wanted) {
        return new LongRangeFlow(first, Math.min(count, wanted));
    }

    @Override
    Flow tail(long skipped) {
        return new LongRangeFlow(first + skipped, Math.max(count - skipped, 0));
    }
}
