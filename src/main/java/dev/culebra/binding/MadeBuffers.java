package dev.culebra.binding;

import dev.culebra.classfile.Primitives;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** Makes the real buffer for one that native code has kept as a few numbers. */
public final class MadeBuffers {
    private MadeBuffers() {}

    /**
     * Makes a buffer from its parts.
     *
     * @param type the buffer's public class
     * @param memory an array or a buffer, in whose elements the start is counted
     */
    public static Object make(
            Object type, Object memory, int start, int capacity, int limit, int position, int isBigEndian) {
        Buffer whole = memory instanceof Buffer buffer ? buffer.duplicate().clear() : wrap(memory);
        Buffer made;
        if (whole instanceof ByteBuffer bytes) {
            int width = Primitives.elementOf(elementOf((Class<?>) type)).bytes;
            ByteOrder order = isBigEndian != 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            made = view(bytes.slice(start, capacity * width).order(order), type);
        } else {
            made = whole.slice(start, capacity);
        }
        return made.limit(limit).position(position);
    }

    /** Gives the type of the elements of a class of buffers. */
    public static Class<?> elementOf(Class<?> buffer) {
        if (ByteBuffer.class.isAssignableFrom(buffer)) return byte.class;
        if (CharBuffer.class.isAssignableFrom(buffer)) return char.class;
        if (ShortBuffer.class.isAssignableFrom(buffer)) return short.class;
        if (IntBuffer.class.isAssignableFrom(buffer)) return int.class;
        if (LongBuffer.class.isAssignableFrom(buffer)) return long.class;
        return FloatBuffer.class.isAssignableFrom(buffer) ? float.class : double.class;
    }

    private static Buffer wrap(Object array) {
        if (array instanceof byte[] bytes) return ByteBuffer.wrap(bytes);
        if (array instanceof char[] chars) return CharBuffer.wrap(chars);
        if (array instanceof short[] shorts) return ShortBuffer.wrap(shorts);
        if (array instanceof int[] ints) return IntBuffer.wrap(ints);
        if (array instanceof long[] longs) return LongBuffer.wrap(longs);
        return array instanceof float[] floats ? FloatBuffer.wrap(floats) : DoubleBuffer.wrap((double[]) array);
    }

    private static Buffer view(ByteBuffer bytes, Object type) {
        if (type == CharBuffer.class) return bytes.asCharBuffer();
        if (type == ShortBuffer.class) return bytes.asShortBuffer();
        if (type == IntBuffer.class) return bytes.asIntBuffer();
        if (type == LongBuffer.class) return bytes.asLongBuffer();
        if (type == FloatBuffer.class) return bytes.asFloatBuffer();
        return type == DoubleBuffer.class ? bytes.asDoubleBuffer() : bytes;
    }
}
