package dev.culebra.backend;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Machine code that is made by copying stencils one behind another and patching their holes.
 *
 * <pre>
 * | stencils | their data, once for each kind | the constants of this code |
 * </pre>
 */
public final class Patchwork {
    private static final int MAX_ALIGNMENT = 64;

    private final List<Stencil> stencils = new ArrayList<>(48);
    private int[] starts = new int[48];
    private ByteBuffer bytes = ByteBuffer.allocate(2048).order(ByteOrder.LITTLE_ENDIAN);
    private int length;

    /** Gives where the next stencil will start. */
    public int length() {
        return length;
    }

    /** Copies a stencil, adds {@code values[k]} to its hole k, and gives its index. */
    public int append(Stencil stencil, int... values) {
        int index = stencils.size();
        if (index == starts.length) starts = Arrays.copyOf(starts, 2 * index);
        stencils.add(stencil);
        starts[index] = put(stencil.code(), 1);
        patch(index, values);
        return index;
    }

    /** Makes the stencil with that index, which is a jump, lead to an offset in the code. */
    public void aim(int index, int target) {
        patch(index, target - starts[index]);
    }

    private void patch(int index, int... values) {
        int[] holes = stencils.get(index).holes();
        for (int k = 0; k < holes.length; k += 2) add(starts[index] + holes[k], values[holes[k + 1]]);
    }

    /** Appends the stencils' data and then some constants, and gives the offset of those. */
    public int finish(long[] constants, int count) {
        List<byte[]> placed = new ArrayList<>();
        int[] places = new int[stencils.size()];
        for (int index = 0; index < stencils.size(); index++) {
            byte[] data = stencils.get(index).data();
            if (data.length == 0) continue;
            int k = 0;
            while (k < placed.size() && !Arrays.equals(placed.get(k), data)) k++;
            if (k == placed.size()) {
                placed.add(data);
                places[k] = put(data, Math.min(Integer.highestOneBit(data.length), MAX_ALIGNMENT));
            }
            for (int field : stencils.get(index).dataFields()) add(starts[index] + field, places[k] - starts[index]);
        }
        int start = reserve(count * Long.BYTES, Long.BYTES);
        for (int k = 0; k < count; k++) bytes.putLong(start + k * Long.BYTES, constants[k]);
        return start;
    }

    /** Gives the finished code, which runs at any multiple of 64. */
    public byte[] bytes() {
        return Arrays.copyOf(bytes.array(), length);
    }

    /** Lists each stencil under its address and the values in its holes. */
    public String listing(long address) {
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < stencils.size(); index++) {
            Stencil stencil = stencils.get(index);
            text.append(Long.toHexString(address + starts[index])).append(": ").append(stencil.name());
            ByteBuffer blank = ByteBuffer.wrap(stencil.code()).order(ByteOrder.LITTLE_ENDIAN);
            int[] holes = stencil.holes();
            long shown = 0;
            for (int k = 0; k < holes.length; k += 2) {
                int value = bytes.getInt(starts[index] + holes[k]) - blank.getInt(holes[k]);
                if ((shown >> holes[k + 1] & 1) == 0) text.append(", hole " + holes[k + 1] + " = " + value);
                shown |= 1L << holes[k + 1];
            }
            text.append('\n').append(stencil.listing().get());
        }
        return text.toString();
    }

    private void add(int field, int value) {
        bytes.putInt(field, bytes.getInt(field) + value);
    }

    private int put(byte[] piece, int alignment) {
        int start = reserve(piece.length, alignment);
        System.arraycopy(piece, 0, bytes.array(), start, piece.length);
        return start;
    }

    private int reserve(int count, int alignment) {
        int start = (length + alignment - 1) & -alignment;
        length = start + count;
        if (length > bytes.capacity()) {
            bytes = ByteBuffer.wrap(Arrays.copyOf(bytes.array(), 2 * length)).order(ByteOrder.LITTLE_ENDIAN);
        }
        return start;
    }
}
