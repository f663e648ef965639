package dev.culebra.translate.jdk;

import static dev.culebra.translate.jdk.Trial.leaving;
import static dev.culebra.translate.jdk.Trial.of;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Buffers that a kernel wraps, duplicates, slices, views or gives an order, against the running JDK's own. */
class MadeBuffersTest {
    private static final List<Trial> TRIALS = List.of(
            of(s -> {
                ByteBuffer buffer = ByteBuffer.wrap(s.bytes, s.k, 3 * s.n);
                for (int i = 0; i < s.n / 3; i++) buffer.putDouble(s.doubles[i]).put((byte) i);
                return buffer;
            }),
            of(s -> {
                ByteBuffer buffer = ByteBuffer.wrap(s.bytes);
                buffer.order(buffer.get(s.k) > 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
                while (buffer.remaining() >= 8)
                    s.note(buffer.getShort() + buffer.getChar() + Float.floatToIntBits(buffer.getFloat()));
                return buffer.order();
            }),
            of(s -> {
                IntBuffer ints = s.buffer.asIntBuffer();
                for (int i = 0; i < s.n; i++) ints.put(i, ints.get(i) + s.buffer.get(i));
                return ints.position(s.k).slice();
            }),
            of(s -> {
                ByteBuffer copy = s.buffer.duplicate();
                for (int i = 0; i < s.n; i++) s.out[i] = copy.getInt();
                FloatBuffer floats =
                        s.buffer.slice(s.k, s.n).order(ByteOrder.nativeOrder()).asFloatBuffer();
                while (floats.hasRemaining()) floats.put(floats.position());
                return new Object[] {floats.duplicate().order(), floats.capacity()};
            }),
            of(s -> {
                for (int x : s.ints)
                    s.note(s.buffer
                            .order(x > 9 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN)
                            .getShort());
                return null;
            }),
            of(s -> {
                IntBuffer ints = IntBuffer.wrap(s.ints).position(s.k).slice();
                while (ints.remaining() > 1) ints.put(ints.get() * 2);
                return ints.flip().array();
            }),
            of(s -> {
                for (int i = 0; i < s.out.length; i++)
                    s.out[i] = ByteBuffer.allocate(8).putLong(s.longs[i]).getInt(s.k);
                return null;
            }),
            leaving("mark", s -> {
                ByteBuffer buffer = ByteBuffer.wrap(s.bytes).order(ByteOrder.LITTLE_ENDIAN);
                ShortBuffer shorts = buffer.position(s.k).asShortBuffer();
                for (int x : s.ints) {
                    shorts.put((short) x);
                    if (x > 90) shorts.mark();
                }
                return shorts.reset() + " " + shorts.hasArray() + buffer.arrayOffset() + buffer.order();
            }),
            leaving("mark", s -> {
                for (int i = 0; i < s.out.length; i++) s.out[i] = s.buffer.get(i);
                ByteBuffer copy = s.buffer.mark().duplicate();
                for (int i = 0; i < s.k; i++) s.note(copy.get());
                return copy.reset();
            }));

    @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
    void kernelsDoWhatTheJdkDoes(@ForAll long seed) {
        Trial.checkAll(TRIALS, seed);
    }

    @Example
    void theReportNamesWhatNeedsJava() {
        Trial.checkReasons(TRIALS);
    }

    @Property(tries = 1, seed = "1", shrinking = ShrinkingMode.OFF)
    void javaCanTakeOverAnywhere(@ForAll long salt) {
        Trial.checkWithExits(TRIALS, salt);
    }
}
