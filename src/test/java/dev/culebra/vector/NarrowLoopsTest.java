package dev.culebra.vector;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Loops over bytes and shorts as people write them: each gives Java's results, by the instruction that is made for it. */
class NarrowLoopsTest {
    private static final int[] LENGTHS = {31, 64, 200, 4500};
    private static final char[] HEX = "0123456789abcdef".toCharArray();
    private static final byte[] DIGITS =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".getBytes(US_ASCII);

    private interface ByteLoop extends Consumer<Media>, Serializable {}

    private static final class Media {
        final int n;
        final int level;
        final byte[] a, b, out;
        final short[] left, right, mixed;
        final char[] text, written;
        final MemorySegment offHeap;
        long result;

        Media(int n, int level) {
            SplittableRandom random = new SplittableRandom(n);
            this.n = n;
            this.level = level;
            a = new byte[4 * n];
            b = new byte[n];
            out = new byte[4 * n];
            left = new short[n];
            right = new short[n];
            mixed = new short[n];
            text = new char[n];
            written = new char[2 * n];
            random.nextBytes(a);
            random.nextBytes(b);
            for (int i = 0; i < n; i++) {
                left[i] = i % 50 < 2 ? Short.MIN_VALUE : (short) random.nextInt();
                right[i] = (short) random.nextInt();
                text[i] =
                        (char) (i % 150 == 149 ? random.nextInt(0xe0, 0x500) : i % 7 == 0 ? ' ' : random.nextInt(128));
            }
            offHeap = Arena.ofAuto().allocate(n).fill((byte) 1);
            offHeap.set(JAVA_BYTE, n - 3, (byte) 0);
        }

        List<Object> outcome() {
            return List.of(Arrays.toString(out), Arrays.toString(mixed), new String(written), result);
        }
    }

    @TestFactory
    Stream<DynamicTest> useTheirInstructions() {
        return Stream.of(
                uses("vpaddusb", m -> {
                    for (int i = 0; i < m.n; i++) {
                        int sum = (m.a[i] & 255) + (m.b[i] & 255);
                        if (sum > 255) sum = 255;
                        m.out[i] = (byte) sum;
                    }
                }),
                uses("vpsubusb", m -> {
                    for (int i = 0; i < m.n; i++) {
                        int x = m.a[i] & 255, y = m.b[i] & 255;
                        m.out[i] = (byte) (x > y ? x - y : 0);
                    }
                }),
                uses("vpaddsw", m -> {
                    for (int i = 0; i < m.n; i++)
                        m.mixed[i] = (short) Math.clamp(m.left[i] + m.right[i], Short.MIN_VALUE, Short.MAX_VALUE);
                }),
                uses("vpackuswb", m -> {
                    for (int i = 0; i < m.n; i++) {
                        int v = (m.a[i] & 255) + m.level;
                        m.out[i] = (byte) (v < 0 ? 0 : v > 255 ? 255 : v);
                    }
                }),
                uses("vpavgb", m -> {
                    for (int i = 0; i < m.n; i++) m.out[i] = (byte) (((m.a[i] & 255) + (m.b[i] & 255) + 1) / 2);
                }),
                uses("vpmulhuw", m -> {
                    for (int i = 0; i < m.n; i++)
                        m.out[i] = (byte) (((m.a[i] & 255) * m.level + (m.b[i] & 255) * (255 - m.level)) / 255);
                }),
                uses("vpsadbw", m -> {
                    int sum = 0;
                    for (int i = 0; i < m.n; i++) sum += Math.abs((m.a[i] & 255) - (m.b[i] & 255));
                    m.result = sum;
                }),
                uses("vpmaddwd", m -> {
                    long energy = 0;
                    for (short sample : m.left) energy += sample * sample;
                    m.result = energy;
                }),
                uses("vpmaxuw", m -> {
                    int peak = 0;
                    for (short sample : m.left) if (Math.abs(sample) > peak) peak = Math.abs(sample);
                    m.result = peak;
                }),
                uses("vpcmpeqb", m -> {
                    int count = 0;
                    for (byte value : m.b) if (value == m.level) count++;
                    m.result = count;
                }),
                uses("vpmovmskb", m -> {
                    long at = 0;
                    while (at < m.offHeap.byteSize() && m.offHeap.get(JAVA_BYTE, at) != 0) at++;
                    m.result = at;
                }),
                uses("vpcmpeqw", m -> {
                    int words = 0;
                    boolean wasSpace = true;
                    for (char c : m.text) {
                        boolean isSpace = c == ' ';
                        if (wasSpace && !isSpace) words++;
                        wasSpace = isSpace;
                    }
                    m.result = words;
                }),
                uses("vpcmpgtw", m -> {
                    for (int i = 0; i < m.n; i++) m.written[i] = Character.toUpperCase(m.text[i]);
                }),
                uses("vpunpckhwd", m -> {
                    for (int i = 0; i < m.n; i++) {
                        m.written[2 * i] = HEX[m.b[i] >> 4 & 15];
                        m.written[2 * i + 1] = HEX[m.b[i] & 15];
                    }
                }),
                uses("vpsubsb", m -> {
                    for (int i = 0, j = 0; i < 3 * m.n; i += 3) {
                        int v = (m.a[i] & 255) << 16 | (m.a[i + 1] & 255) << 8 | (m.a[i + 2] & 255);
                        m.out[j++] = DIGITS[v >>> 18];
                        m.out[j++] = DIGITS[v >>> 12 & 63];
                        m.out[j++] = DIGITS[v >>> 6 & 63];
                        m.out[j++] = DIGITS[v & 63];
                    }
                }));
    }

    @Test
    void anIndexBeyondATableThrowsAfterTheStoresBeforeIt() {
        ByteLoop loop = m -> {
            for (int i = 0; i < m.n; i++) m.out[i] = DIGITS[m.b[i]];
        };
        ByteLoop compiled = Jit.engine().strict().wrap(loop);
        Media expected = new Media(500, 0);
        Media actual = new Media(500, 0);
        for (Media media : List.of(expected, actual))
            for (int i = 0; i < 500; i++) media.b[i] = (byte) (i == 300 ? 64 : i & 63);
        String message = assertThrows(ArrayIndexOutOfBoundsException.class, () -> loop.accept(expected))
                .getMessage();
        assertEquals(
                message,
                assertThrows(ArrayIndexOutOfBoundsException.class, () -> compiled.accept(actual))
                        .getMessage());
        assertEquals(expected.outcome(), actual.outcome());
        assertTrue(Jit.explain(compiled).lanes() >= 32);
    }

    /** The levels lie inside and outside what the compiler guesses of an int that meets bytes. */
    private static DynamicTest uses(String mnemonic, ByteLoop loop) {
        return dynamicTest(mnemonic, () -> {
            for (Isa isa : List.of(Isa.AVX512, Isa.AVX2)) {
                ByteLoop compiled = Jit.engine().strict().isa(isa).wrap(loop);
                for (int n : LENGTHS) {
                    for (int level : n == 200 ? new int[] {0, 255, 256, -1, 256 + 77, 70_000} : new int[] {77}) {
                        Media expected = new Media(n, level);
                        Media actual = new Media(n, level);
                        loop.accept(expected);
                        compiled.accept(actual);
                        assertEquals(
                                expected.outcome(), actual.outcome(), isa + ", " + n + " elements, level " + level);
                    }
                }
                Report report = Jit.explain(compiled);
                assertTrue(report.isNative() && report.lanes() >= 16, report::toString);
                if (isa == Isa.AVX2) assertTrue(report.assembly().contains(mnemonic), report::assembly);
            }
        });
    }
}
