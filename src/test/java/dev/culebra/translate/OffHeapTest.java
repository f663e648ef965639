package dev.culebra.translate;

import static dev.culebra.translate.Oracle.agrees;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Jit;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.InvalidMarkException;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

/** Segments, buffers and view handles. Each kernel stores first, so that Java cannot just redo it. */
class OffHeapTest {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, BIG_ENDIAN);
    private static final VarHandle DOUBLES = MethodHandles.byteArrayViewVarHandle(double[].class, LITTLE_ENDIAN);
    private static final VarHandle SHORTS = MethodHandles.byteBufferViewVarHandle(short[].class, BIG_ENDIAN);

    private static MemorySegment offHeap(Data d) {
        return Arena.ofAuto().allocate(16, 8).copyFrom(MemorySegment.ofArray(d.bytes));
    }

    private static MemorySegment closed() {
        try (Arena arena = Arena.ofConfined()) {
            return arena.allocate(16, 8);
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // The arena must outlive the one thread that could close it.
    private static MemorySegment ofAnotherThread() {
        MemorySegment[] made = new MemorySegment[1];
        Thread thread =
                Thread.ofPlatform().start(() -> made[0] = Arena.ofConfined().allocate(16, 8));
        while (thread.isAlive()) Thread.onSpinWait();
        return made[0];
    }

    @Test
    void segmentsCheckWhatJavaChecks() {
        MemorySegment fixed = Arena.ofAuto().allocate(40, 8);
        MemorySegment closed = closed();
        MemorySegment foreign = ofAnotherThread();
        MemorySegment readOnly = offHeap(new Data()).asReadOnly();
        List<Function<Data, MemorySegment>> segments = List.of(
                d -> fixed.asSlice(0, 24).fill((byte) 0x93),
                d -> fixed.asSlice(2, 17).fill((byte) 0x47),
                d -> readOnly,
                d -> closed,
                d -> foreign);
        for (Function<Data, MemorySegment> segment : segments) accessEveryWay(segment);
    }

    @Test
    void heapSegmentsShareTheirArrays() {
        agrees(d -> d.extra = MemorySegment.ofArray(d.ints), (n, d) -> {
            MemorySegment s = (MemorySegment) d.extra;
            d.ints[1] = -2;
            s.set(JAVA_SHORT, 2L * (n & 7), (short) (d.ints[0] + s.getAtIndex(JAVA_INT, 1)));
            return d.ints[n & 3] + s.byteSize();
        });
    }

    private static void accessEveryWay(Function<Data, MemorySegment> segment) {
        agrees(d -> d.extra = segment.apply(d), (n, d) -> {
            MemorySegment s = (MemorySegment) d.extra;
            d.out[0] = s.get(JAVA_BYTE, n + 1) + (s.get(JAVA_BOOLEAN, 1) ? 1 : 0);
            d.out[1] = s.get(JAVA_CHAR_UNALIGNED.withOrder(BIG_ENDIAN), n);
            d.longs[0] = s.get(JAVA_LONG_UNALIGNED, n + d.longs[0]);
            s.set(JAVA_FLOAT_UNALIGNED.withOrder(BIG_ENDIAN), 3, n * 0.1f);
            d.out[2] = s.getAtIndex(JAVA_SHORT.withOrder(BIG_ENDIAN), n);
            d.out[3] = s.get(JAVA_INT, n);
            s.setAtIndex(JAVA_DOUBLE, n / 2, n);
            return s.getAtIndex(JAVA_INT, n);
        });
    }

    @Test
    void buffersKeepTheirOrderLimitAndPosition() {
        List<Function<Data, ByteBuffer>> buffers = List.of(
                d -> ByteBuffer.wrap(d.bytes),
                d -> ByteBuffer.wrap(d.bytes, 1, 14)
                        .slice()
                        .order(LITTLE_ENDIAN)
                        .position(2)
                        .limit(13),
                d -> ByteBuffer.wrap(d.bytes).asReadOnlyBuffer(),
                d -> offHeap(d).asByteBuffer());
        for (Function<Data, ByteBuffer> buffer : buffers) {
            agrees(d -> d.extra = new Object[] {buffer.apply(d)}, (n, d) -> {
                ByteBuffer b = (ByteBuffer) ((Object[]) d.extra)[0];
                d.out[0] = b.get(0);
                d.longs[0] = b.getLong(n) + b.getChar(n);
                for (int i = 0; i < n; i++) d.out[i & 7] += b.getShort() + b.remaining();
                b.putFloat(1, n).put((byte) n);
                SHORTS.set(b, n, (short) -n);
                return b.getDouble(0);
            });
        }
        for (Function<Data, IntBuffer> buffer : List.<Function<Data, IntBuffer>>of(
                d -> IntBuffer.wrap(d.ints), d -> ByteBuffer.wrap(d.bytes).asIntBuffer())) {
            agrees(d -> d.extra = buffer.apply(d), (n, d) -> {
                IntBuffer b = (IntBuffer) d.extra;
                while (b.hasRemaining()) b.put(b.position() * n);
                return b.put(n, 5).get(1);
            });
        }
    }

    @Test
    void viewsReadAndWriteByteArrays() {
        agrees((n, d) -> {
            INTS.set(d.bytes, 1, n * 1_000_003);
            byte[] local = new byte[8];
            DOUBLES.set(local, 0, (double) n);
            return (double) DOUBLES.get(d.bytes, n) + (int) INTS.get(local, n / 2) + local[7];
        });
    }

    @Test
    void slicesCheckTheirOwnBoundsAndAlignment() {
        MemorySegment whole = Arena.ofAuto().allocate(48, 8);
        agrees(d -> d.extra = whole.fill((byte) 3), (n, d) -> {
            d.out[0] = 1;
            MemorySegment row = ((MemorySegment) d.extra).asSlice(n * 6L, 14);
            row.set(JAVA_BYTE, n, (byte) n);
            d.out[1] = row.getAtIndex(JAVA_INT, n / 2);
            d.out[2] = row.asSlice(n).get(JAVA_SHORT, n * 2L);
            return row.asSlice(2).byteSize() + whole.get(JAVA_BYTE, n * 7L);
        });
        agrees(d -> d.extra = whole.fill((byte) 5), (n, d) -> {
            MemorySegment rest = (MemorySegment) d.extra;
            for (int i = 0; i < n; i++, rest = rest.asSlice(Double.BYTES)) d.out[i] = rest.get(JAVA_INT, 4);
            return rest;
        });
    }

    @Test
    void aSegmentMadeOfAnArrayIsAViewOfIt() {
        agrees((n, d) -> {
            MemorySegment.ofArray(d.ints).set(JAVA_SHORT, 2L * (n & 7), (short) n);
            return d.ints[1];
        });
    }

    @Test
    void viewsWidenWhatTheyAreGivenAndAskedFor() {
        agrees((n, d) -> {
            DOUBLES.set(d.bytes, 0, n);
            INTS.set(d.bytes, 8, (char) -n);
            return (long) INTS.get(d.bytes, n) + (float) INTS.get(d.bytes, 8);
        });
    }

    @Test
    void aLayoutsHandleChecksAllOfTheLayout() {
        var triple = MemoryLayout.structLayout(
                JAVA_INT, JAVA_SHORT.withOrder(BIG_ENDIAN), JAVA_BOOLEAN, JAVA_BYTE, JAVA_INT);
        VarHandle ints = JAVA_INT.varHandle();
        // Before JDK 25 a member's handle is an adapted one.
        VarHandle member = triple.varHandle(PathElement.groupElement(1));
        VarHandle shorts = Runtime.version().feature() >= 25 ? member : JAVA_SHORT.varHandle();
        MemorySegment whole = Arena.ofAuto().allocate(56, 8);
        agrees(d -> d.extra = whole.fill((byte) 0), (n, d) -> {
            MemorySegment s = (MemorySegment) d.extra;
            ints.set(s, 4, n * 0x01020304);
            for (int i = 0; i < n; i++) {
                shorts.set(s, i * 12L, (short) (0x1234 * i + (int) shorts.get(s, 0L)));
                d.out[i] = s.get(JAVA_INT, i * 12L + 4);
            }
            return (long) ints.get(s.asSlice(2), (long) n);
        });
    }

    @Test
    void aValueLayoutsHandleIsKnownOnEveryJdk() {
        VarHandle swapped = JAVA_INT.withOrder(BIG_ENDIAN)
                .withByteAlignment(1)
                .withName("size")
                .varHandle();
        VarHandle flags = JAVA_BOOLEAN.varHandle();
        MemorySegment whole = Arena.ofAuto().allocate(16, 8);
        agrees(d -> d.extra = whole.copyFrom(MemorySegment.ofArray(d.bytes)), (n, d) -> {
            MemorySegment s = (MemorySegment) d.extra;
            flags.set(s, 1L, n > 2);
            d.out[0] = (int) swapped.get(s, 2L * n);
            return (int) JAVA_INT.varHandle().get(s, 2L * n);
        });
    }

    @Test
    void anAdaptedHandleIsNeverTried() throws ReflectiveOperationException {
        long[] calls = {0};
        LongUnaryOperator counting = offset -> offset + calls[0]++;
        var filter = MethodHandles.publicLookup()
                .findVirtual(LongUnaryOperator.class, "applyAsLong", MethodType.methodType(long.class, long.class));
        VarHandle adapted = MethodHandles.filterCoordinates(JAVA_INT.varHandle(), 1, filter.bindTo(counting));
        Oracle.refuses(
                d -> d.extra = offHeap(d), "VarHandle.get", (n, d) -> (int) adapted.get((MemorySegment) d.extra, 0L));
        assertEquals(0, calls[0]);
    }

    @Test
    void buffersMayBeClearedFlippedAndMoved() {
        Oracle.Code code = (n, d) -> {
            ByteBuffer b = (ByteBuffer) d.extra;
            d.out[0] = b.remaining();
            if (n == 1) b.clear().position(14).put((byte) 1);
            if (n == 2) b.position(1).position(6);
            if (n == 3) b.putShort((short) n).flip();
            if (n == 4) b.rewind().position(5);
            if (n > 4 || n < 0) b.limit(2 * n).position(n);
            return b.getInt() + b.limit();
        };
        Oracle.Code compiled = Jit.engine().strict().wrap(code);
        for (int n = -1; n < 10; n++) {
            for (int mark : new int[] {0, 3, 8}) assertEquals(stateAfter(code, n, mark), stateAfter(compiled, n, mark));
        }
    }

    private static String stateAfter(Oracle.Code code, int n, int mark) {
        Data d = new Data();
        ByteBuffer buffer =
                ByteBuffer.wrap(d.bytes).limit(12).position(mark).mark().position(9);
        d.extra = buffer;
        StringBuilder state = new StringBuilder();
        try {
            state.append(code.run(n, d));
        } catch (Exception e) {
            state.append(e);
        }
        try {
            state.append(d).append(buffer).append(buffer.reset());
        } catch (InvalidMarkException e) {
            state.append(e);
        }
        return state.toString();
    }
}
