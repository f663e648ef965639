package dev.culebra.workloads;

import dev.culebra.Jit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;

/**
 * SELECT count(*), sum(price * quantity), count(discount), max(ts) WHERE ts BETWEEN ? AND ? AND quantity < 24 AND mode IN (..),
 * page by page, over heap, MemorySegment and ByteBuffer columns with null bitmaps.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public class ColumnFilter implements Workload {
    private static final int ROWS = 120_000, PAGE = 4096;
    private static final long EPOCH_NANOS = 1_700_000_000_000_000_000L;

    record Validity(long[] words) {
        boolean isNull(int row) {
            return words != null && (words[row >>> 6] & 1L << row) == 0;
        }
    }

    record LongColumn(long[] values, Validity validity) {}

    record OffHeapLongs(MemorySegment data, Validity validity) {
        long get(int row) {
            return data.getAtIndex(ValueLayout.JAVA_LONG, row);
        }
    }

    record BufferInts(ByteBuffer data, Validity validity) {
        int get(int row) {
            return data.getInt(row * Integer.BYTES);
        }
    }

    private LongColumn timestamp;
    private OffHeapLongs priceCents;
    private BufferInts quantity;
    private Validity discount;
    private byte[] modeCodes;
    private boolean[] modeWanted;
    private long from, to;
    private final int[] selection = new int[PAGE];
    private long[] plainOut, jitOut;

    private static Validity nulls(Random r, int oneIn) {
        long[] words = new long[(ROWS + 63) / 64];
        for (int i = 0; i < ROWS; i++) if (r.nextInt(oneIn) != 0) words[i >>> 6] |= 1L << i;
        return new Validity(words);
    }

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        timestamp = new LongColumn(new long[ROWS], new Validity(null));
        priceCents = new OffHeapLongs(Arena.ofAuto().allocate(ValueLayout.JAVA_LONG, ROWS), nulls(r, 30));
        quantity = new BufferInts(
                ByteBuffer.allocateDirect(ROWS * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN), nulls(r, 20));
        discount = nulls(r, 3);
        modeCodes = new byte[ROWS];
        for (int i = 0; i < ROWS; i++) {
            timestamp.values()[i] = EPOCH_NANOS + r.nextLong(86_400_000_000_000L);
            // What lies under a null is garbage, and would overflow if it were multiplied.
            priceCents
                    .data()
                    .setAtIndex(
                            ValueLayout.JAVA_LONG,
                            i,
                            priceCents.validity().isNull(i) ? Long.MAX_VALUE : r.nextInt(1_000_000));
            quantity.data().putInt(i * Integer.BYTES, 1 + r.nextInt(50));
            modeCodes[i] = (byte) r.nextInt(7);
        }
        modeWanted = new boolean[] {true, false, true, true, false, false, true};
        from = EPOCH_NANOS + 20_000_000_000_000L;
        to = EPOCH_NANOS + 70_000_000_000_000L;
        plainOut = new long[4];
        jitOut = new long[4];
    }

    private boolean matches(int row) {
        if (timestamp.validity().isNull(row) || quantity.validity().isNull(row)) return false;
        long ts = timestamp.values()[row];
        return ts >= from && ts <= to && quantity.get(row) < 24 && modeWanted[modeCodes[row]];
    }

    private long revenue(int row) {
        return priceCents.validity().isNull(row) ? 0 : Math.multiplyExact(priceCents.get(row), quantity.get(row));
    }

    private static long[] result(long[] out, long rows, long revenue, long discounted, long latest) {
        out[0] = rows;
        out[1] = revenue;
        out[2] = discounted;
        out[3] = latest;
        return out;
    }

    @Override
    public Object plain() {
        long rows = 0, revenue = 0, discounted = 0, latest = Long.MIN_VALUE;
        for (int start = 0; start < ROWS; start += PAGE) {
            int selected = 0;
            for (int row = start, end = Math.min(start + PAGE, ROWS); row < end; row++)
                if (matches(row)) selection[selected++] = row;
            rows += selected;
            for (int k = 0; k < selected; k++) {
                int row = selection[k];
                revenue = Math.addExact(revenue, revenue(row));
                if (!discount.isNull(row)) discounted++;
                latest = Math.max(latest, timestamp.values()[row]);
            }
        }
        return result(plainOut, rows, revenue, discounted, latest);
    }

    @Override
    public Object jitted() {
        long rows = 0, revenue = 0, discounted = 0, latest = Long.MIN_VALUE;
        for (int start = 0; start < ROWS; start += PAGE) {
            int base = start;
            int[] hits = Jit.range(Math.min(PAGE, ROWS - start)).filter(i -> matches(base + i));
            if (hits.length == 0) continue;
            rows += hits.length;
            revenue = Math.addExact(revenue, Jit.range(hits.length).sumLong(k -> revenue(base + hits[k])));
            discounted += Jit.range(hits.length).count(k -> !discount.isNull(base + hits[k]));
            latest = Math.max(
                    latest, Jit.range(hits.length).maxLong(k -> timestamp.values()[base + hits[k]]));
        }
        return result(jitOut, rows, revenue, discounted, latest);
    }
}
