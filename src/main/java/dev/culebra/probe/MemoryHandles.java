package dev.culebra.probe;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Recognises the handles that only read and write memory, by comparing them with what the JDK's factories give. A
 * handle that was adapted may run any code, so it is never tried.
 */
public final class MemoryHandles {
    private static final List<ValueLayout> LAYOUTS = List.of(
            ValueLayout.JAVA_BOOLEAN,
            ValueLayout.JAVA_BYTE,
            ValueLayout.JAVA_CHAR,
            ValueLayout.JAVA_SHORT,
            ValueLayout.JAVA_INT,
            ValueLayout.JAVA_LONG,
            ValueLayout.JAVA_FLOAT,
            ValueLayout.JAVA_DOUBLE);

    /** Layouts are tried up to the alignment of a cache line. */
    private static final int MAX_ALIGNMENT = 64;

    private MemoryHandles() {}

    /** Tells whether it views a {@code byte[]} or a {@code ByteBuffer} as wider values. */
    public static boolean isView(VarHandle handle) {
        Class<?> type = handle.varType();
        if (!type.isPrimitive() || type == byte.class || type == boolean.class) return false;
        VarHandle known;
        if (takes(handle, byte[].class, int.class)) {
            known = MethodHandles.byteArrayViewVarHandle(type.arrayType(), ByteOrder.BIG_ENDIAN);
        } else if (takes(handle, ByteBuffer.class, int.class)) {
            known = MethodHandles.byteBufferViewVarHandle(type.arrayType(), ByteOrder.BIG_ENDIAN);
        } else {
            return false;
        }
        return isUnadaptedLike(handle, known);
    }

    public static boolean takesSegment(VarHandle handle) {
        return handle.varType().isPrimitive() && takes(handle, MemorySegment.class, long.class);
    }

    private static boolean takes(VarHandle handle, Class<?> memory, Class<?> place) {
        return handle.coordinateTypes().equals(List.of(memory, place));
    }

    /** Gives where a handle reads and writes, or null unless it is known to be a layout's own handle. */
    public static @Nullable HandleLayout layoutOf(VarHandle handle) {
        for (ValueLayout natural : LAYOUTS) {
            if (natural.carrier() != handle.varType()) continue;
            if (isUnadaptedLike(handle, natural.varHandle())) return HandleLayout.of(handle, natural);
            // Some JDKs build a layout's handle from adapters, but they too keep one handle for equal layouts.
            if (natural.varHandle() == handle) return HandleLayout.of(natural);
            for (int alignment = 1; alignment <= MAX_ALIGNMENT; alignment *= 2) {
                for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
                    ValueLayout layout = natural.withByteAlignment(alignment).withOrder(order);
                    if (layout.varHandle() == handle) return HandleLayout.of(layout);
                }
            }
        }
        return null;
    }

    /** Only the JDK can extend {@code VarHandle}, and its adapters give a class of their own. */
    private static boolean isUnadaptedLike(VarHandle handle, VarHandle known) {
        return handle.getClass() == known.getClass()
                && known.getClass()
                        != MethodHandles.dropCoordinates(known, 0, int.class).getClass();
    }
}
