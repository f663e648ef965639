package dev.culebra.probe;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Where a value lies in a segment, from the offset that an access gives.
 *
 * @param size of the enclosing layout, all of which must be in bounds
 * @param alignment of the enclosing layout
 * @param offset of the value within it
 */
public record HandleLayout(Class<?> type, boolean isBigEndian, int size, long alignment, int offset) {
    private static final int MAX_SIZE = 4096;

    public static HandleLayout of(ValueLayout layout) {
        boolean isBigEndian = layout.order() == ByteOrder.BIG_ENDIAN;
        return new HandleLayout(layout.carrier(), isBigEndian, (int) layout.byteSize(), layout.byteAlignment(), 0);
    }

    /**
     * A handle does not give its layout away, so it is tried on scratch memory. It must run none of the user's code.
     * Null if the layout is large.
     */
    public static @Nullable HandleLayout of(VarHandle given, ValueLayout natural) {
        VarHandle handle = given.withInvokeBehavior();
        try (Arena arena = Arena.ofConfined()) {
            // Aligned to MAX_SIZE and no more, so that a layout which asks for more is found out.
            MemorySegment scratch = arena.allocate(3 * MAX_SIZE, 2 * MAX_SIZE).asSlice(MAX_SIZE);
            if (!allows(handle, scratch.asSlice(0, MAX_SIZE), 0)) return null;
            int size = MAX_SIZE;
            for (int step = MAX_SIZE / 2; step > 0; step /= 2) {
                if (allows(handle, scratch.asSlice(0, size - step), 0)) size -= step;
            }
            int alignment = 1;
            while (alignment < MAX_SIZE && !allows(handle, scratch, alignment)) alignment *= 2;

            Class<?> type = handle.varType();
            int bytes = (int) natural.byteSize();
            // The value's lowest byte is 1, and its next is 2.
            MemorySegment marked = arena.allocateFrom(ValueLayout.JAVA_LONG, 0x0201);
            handle.set(scratch, 0L, (Object) natural.varHandle().get(marked, 0L));
            int lowest = 0;
            while (scratch.get(ValueLayout.JAVA_BYTE, lowest) != 1) lowest++;
            boolean isBigEndian = bytes > 1 && scratch.get(ValueLayout.JAVA_BYTE, lowest + 1) != 2;
            return new HandleLayout(type, isBigEndian, size, alignment, isBigEndian ? lowest + 1 - bytes : lowest);
        }
    }

    private static boolean allows(VarHandle handle, MemorySegment segment, long offset) {
        try {
            handle.get(segment, offset);
            return true;
        } catch (IndexOutOfBoundsException | IllegalArgumentException refused) {
            return false;
        }
    }
}
