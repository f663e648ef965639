package dev.culebra.x86;

import dev.culebra.x86.asm.Label;
import org.jspecify.annotations.Nullable;

/**
 * An operand in memory: {@code start + index * scale + displacement}, where the start is a base, an area or a label.
 */
record Address(
        @Nullable Area area,
        @Nullable Label label,
        @Nullable Virtual base,
        @Nullable Virtual index,
        int scale,
        int displacement)
        implements Source {

    /** Places that are a fixed distance from a reserved register. */
    enum Area {
        FRAME,
        LOCALS,
        INCOMING_ARGUMENTS,
        OUTGOING_ARGUMENTS
    }

    static Address in(Area area, int offset) {
        return new Address(area, null, null, null, 1, offset);
    }

    static Address frameWord(int word) {
        return in(Area.FRAME, word * Long.BYTES);
    }

    static Address at(Label label) {
        return new Address(null, label, null, null, 1, 0);
    }

    static Address at(@Nullable Virtual base) {
        return new Address(null, null, base, null, 1, 0);
    }

    Address plus(int bytes) {
        return new Address(area, label, base, index, scale, displacement + bytes);
    }

    Address indexed(Virtual by, int factor) {
        return new Address(area, label, base, by, factor, displacement);
    }
}
