package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Label;
import org.jspecify.annotations.Nullable;

/**
 * An operand in memory: {@code start + index * scale + displacement}, where the start is a base, an area or a label.
 */
public record Address(
        @Nullable Area area,
        @Nullable Label label,
        @Nullable VirtualRegister base,
        @Nullable VirtualRegister index,
        int scale,
        int displacement)
        implements NodeInput {

    /** Places that are a fixed distance from a reserved register. */
    public enum Area {
        FRAME,
        LOCALS,
        INCOMING_ARGUMENTS,
        OUTGOING_ARGUMENTS
    }

    public static Address in(Area area, int offset) {
        return new Address(area, null, null, null, 1, offset);
    }

    public static Address frameWord(int word) {
        return in(Area.FRAME, word * Long.BYTES);
    }

    public static Address at(Label label) {
        return new Address(null, label, null, null, 1, 0);
    }

    public static Address at(@Nullable VirtualRegister base) {
        return new Address(null, null, base, null, 1, 0);
    }

    public Address plus(int bytes) {
        return new Address(area, label, base, index, scale, displacement + bytes);
    }

    public Address indexed(VirtualRegister by, int factor) {
        return new Address(area, label, base, by, factor, displacement);
    }
}
