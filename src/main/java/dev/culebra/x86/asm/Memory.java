package dev.culebra.x86.asm;

import org.jspecify.annotations.Nullable;

/**
 * The operand at {@code base + index * scale + displacement}, or at {@code label + displacement}.
 *
 * @param index a general register, or a vector register for a gather or scatter
 * @param isBroadcast whether one element is read, for every lane
 */
public record Memory(
        @Nullable Register base,
        @Nullable Register index,
        int scale,
        int displacement,
        @Nullable Label label,
        boolean isBroadcast)
        implements Operand {

    public static Memory at(Register base, int displacement) {
        return new Memory(base, null, 1, displacement, null, false);
    }

    public static Memory at(@Nullable Register base, @Nullable Register index, int scale, int displacement) {
        return new Memory(base, index, scale, displacement, null, false);
    }

    public static Memory at(Label label, int displacement) {
        return new Memory(null, null, 1, displacement, label, false);
    }

    public Memory broadcast() {
        return new Memory(base, index, scale, displacement, label, true);
    }
}
