package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.runtime.OperatingSystem.Protection;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Kernels on segments that claim more memory than there is. One access to a guard page would end the JVM. */
@SuppressWarnings("restricted") // The segments stand for C pointers.
class NativeMemoryTest {
    private static final int PAGE = 4096;
    private static final int BYTES = 3 * PAGE;
    private static final Engine STRICT = Jit.engine().strict();
    private static final Engine JAVA = Jit.engine().isa(Isa.JAVA);

    private final long block = OperatingSystem.HOST.map(BYTES + 2 * PAGE);
    private final long start = block + PAGE;
    private final long end = start + BYTES;
    private final MemorySegment usable = MemorySegment.ofAddress(start).reinterpret(BYTES);

    @BeforeEach
    void guard() {
        OperatingSystem.HOST.protect(block, PAGE, Protection.NONE);
        OperatingSystem.HOST.protect(end, PAGE, Protection.NONE);
    }

    @AfterEach
    void free() {
        OperatingSystem.HOST.unmap(block, BYTES + 2 * PAGE);
    }

    private static MemorySegment pointer(long address) {
        return MemorySegment.ofAddress(address).reinterpret(Long.MAX_VALUE);
    }

    /** Gives a segment of modest size, whose last page is the upper guard. */
    private MemorySegment lastBytes(long count) {
        return MemorySegment.ofAddress(end - count).reinterpret(count + PAGE);
    }

    private static void inLanes(Runnable test) {
        List<Report> reports = Jit.observe(test);
        assertTrue(reports.stream().anyMatch(Report::isNative));
        for (Report report : reports) assertTrue(!report.isNative() || report.lanes() > 1, report::toString);
    }

    @Test
    void aSearchStopsAtItsLastPage() {
        usable.fill((byte) 1).set(JAVA_BYTE, BYTES - 1, (byte) 0);
        inLanes(() -> {
            for (int length = 1; length <= BYTES; length += length < 300 ? 1 : 397) {
                MemorySegment text = length % 2 == 0 ? pointer(end - length) : lastBytes(length);
                ByteBuffer buffer = lastBytes(length).asByteBuffer();
                IntToLongFunction inText = STRICT.wrap(max -> {
                    for (int n = 0; n < max; n++) if (text.get(JAVA_BYTE, n) == 0) return n;
                    return -1;
                });
                IntToLongFunction inBuffer = STRICT.wrap(max -> {
                    for (int n = 0; n < max; n++) if (buffer.get(n) == 0) return n;
                    return -1;
                });
                assertEquals(length - 1, inText.applyAsLong(1 << 20));
                assertEquals(length - 1, inBuffer.applyAsLong(1 << 20));
            }
        });
    }

    @Test
    void aDescendingSearchOfUnalignedIntsStopsAtItsFirstPage() {
        MemorySegment all = pointer(block);
        inLanes(() -> {
            for (int skew = 0; skew < 200; skew++) {
                usable.fill((byte) 1).set(JAVA_INT_UNALIGNED, skew, 0);
                LongUnaryOperator search = STRICT.wrap(from -> {
                    for (long at = from; at >= 0; at -= 4) if (all.get(JAVA_INT_UNALIGNED, at) == 0) return at;
                    return -1;
                });
                assertEquals(PAGE + skew, search.applyAsLong(3L * PAGE + skew + 4 * (skew % 37)));
            }
        });
    }

    @Test
    void lanesThatAreSwitchedOffReadNothing() {
        int[] wants = new int[1000];
        MemorySegment absent = pointer(0);
        MemorySegment column = lastBytes(4 * 501);
        usable.fill((byte) 1);
        inLanes(() -> {
            assertEquals(1000, STRICT.range(1000).sumLong(i -> wants[i] != 0 ? absent.get(JAVA_INT, 0) : 1));
            assertEquals(1000, STRICT.range(1000).sumLong(i -> wants[i] != 0 ? absent.getAtIndex(JAVA_INT, i) : 1));
            Arrays.setAll(wants, i -> i <= 500 && i % 2 == 0 ? 1 : 0);
            assertEquals(251, STRICT.range(1000).sumLong(i -> wants[i] != 0 ? column.getAtIndex(JAVA_INT, i) & 1 : 0));
        });
    }

    @Test
    void aMaskedLookUpOfBytesDoesNotReadIndexZero() {
        usable.fill((byte) 3);
        MemorySegment table = MemorySegment.ofAddress(block).reinterpret(2 * PAGE);
        int[] places = new int[1000];
        Arrays.setAll(places, i -> i % 3 == 0 ? -1 : PAGE + i * 7 % PAGE);
        float[] expected = new float[1000];
        float[] actual = new float[1000];
        lookUp(JAVA, table, places, expected);
        inLanes(() -> lookUp(STRICT, table, places, actual));
        assertEquals(Arrays.toString(expected), Arrays.toString(actual));
    }

    private static void lookUp(Engine engine, MemorySegment table, int[] places, float[] out) {
        engine.range(places.length).forEach(i -> {
            int entry = places[i] < 0 ? 0 : table.get(JAVA_BYTE, places[i]);
            out[i] = (float) Math.sqrt(entry + i) / (i + 1);
        });
    }

    @Test
    void aBitmapIsReadNoFurtherThanItsLastByte() {
        usable.fill((byte) 0x11);
        inLanes(() -> {
            for (int bytes = 100; bytes < 108; bytes++) {
                MemorySegment bits = lastBytes(bytes);
                assertEquals(
                        2L * bytes, STRICT.range(8 * bytes).sumLong(i -> bits.get(JAVA_BYTE, i >>> 3) >> (i & 7) & 1));
            }
        });
    }

    @Test
    void aSumThatThrowsReadsNoFurtherAndKeepsItsOrder() {
        double[] weights = new SplittableRandom(1).doubles(7).toArray();
        for (int k = 0; k < BYTES / 4; k++) usable.setAtIndex(JAVA_INT, k, k % 7);
        inLanes(() -> {
            for (int count = 3000; count < 3040; count++) {
                MemorySegment codes = lastBytes(4L * count);
                int n = count;
                usable.set(JAVA_INT, BYTES - 4, 0);
                assertEquals(weigh(JAVA, codes, weights, n), weigh(STRICT, codes, weights, n));
                usable.set(JAVA_INT, BYTES - 4, 7);
                assertThrows(ArrayIndexOutOfBoundsException.class, () -> weigh(STRICT, codes, weights, n + 100));
            }
        });
    }

    private static double weigh(Engine engine, MemorySegment codes, double[] weights, int count) {
        return engine.range(count).sumDouble(i -> Math.sqrt(weights[codes.getAtIndex(JAVA_INT, i)] + i));
    }

    @Test
    void aFilterThatOverflowsItsOutputReadsNoFurther() {
        usable.fill((byte) 1);
        inLanes(() -> {
            for (int room = 2000; room < 2070; room++) {
                MemorySegment column = lastBytes(4L * (room + 1));
                int[] out = new int[room];
                IntToLongFunction filter = STRICT.wrap(rows -> {
                    int n = 0;
                    for (int i = 0; i < rows; i++) if (column.getAtIndex(JAVA_INT, i) > 0) out[n++] = i;
                    return n;
                });
                assertEquals(room, filter.applyAsLong(room));
                assertThrows(ArrayIndexOutOfBoundsException.class, () -> filter.applyAsLong(2500));
                assertEquals(room - 1, out[room - 1]);
            }
        });
    }

    @Test
    void onlyANewBestReadsItsPayload() {
        float[] keys = new float[1000];
        for (int i = 0; i < keys.length; i++) keys[i] = i;
        MemorySegment payload = lastBytes(4);
        usable.set(JAVA_INT, BYTES - 4, 42);
        IntToLongFunction best = STRICT.wrap(n -> {
            float least = Float.MAX_VALUE;
            int found = 0;
            for (int i = 0; i < n; i++) {
                if (keys[i] < least) {
                    least = keys[i];
                    found = payload.getAtIndex(JAVA_INT, i);
                }
            }
            return found;
        });
        assertEquals(42, best.applyAsLong(1000));
    }

    @Test
    void aLimitThatIsReadFromASegmentStillCountsTheLoop() {
        usable.fill((byte) 0).set(JAVA_INT, 0, 500);
        MemorySegment list = usable;
        IntToLongFunction sum = STRICT.wrap(bias -> {
            int total = 0;
            for (int i = 0; i < list.get(JAVA_INT, 0); i++) total += list.getAtIndex(JAVA_INT, i) + bias;
            return total;
        });
        inLanes(() -> assertEquals(1000, sum.applyAsLong(1)));
    }

    @Test
    void anEmptyLoopLoadsNothingEarly() {
        MemorySegment absent = pointer(0);
        IntToLongFunction running = STRICT.wrap(n -> {
            for (int i = 1; i < n; i++) absent.setAtIndex(JAVA_DOUBLE, i, absent.getAtIndex(JAVA_DOUBLE, i - 1) * 3);
            return n;
        });
        assertEquals(1, running.applyAsLong(1));
    }

    @Test
    void aGatherFromAnUnboundedSegmentSeesTheLoopsStores() {
        int[] places = new int[1000];
        Arrays.setAll(places, i -> i);
        MemorySegment from = pointer(start);
        MemorySegment to = pointer(start + 8);
        usable.fill((byte) 0);
        inLanes(() -> STRICT.range(1000).forEach(i -> {
            long before = from.getAtIndex(JAVA_LONG, places[i]);
            to.setAtIndex(JAVA_LONG, i, (long) Math.sqrt(Math.sqrt(before * 0.0 + 1)) + before);
        }));
        assertEquals(1000, usable.getAtIndex(JAVA_LONG, 1000));
    }

    @Test
    void aComparisonWithAnUnboundedSizeDoesNotWrap() {
        MemorySegment all = pointer(start);
        usable.fill((byte) 1);
        LongUnaryOperator sum = STRICT.wrap(from -> {
            int total = 0;
            for (long at = from; at >= 0; at--) total += all.get(JAVA_BYTE, at);
            return total;
        });
        inLanes(() -> assertEquals(BYTES, sum.applyAsLong(BYTES - 1)));
    }
}
