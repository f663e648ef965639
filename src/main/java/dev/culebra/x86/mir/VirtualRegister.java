package dev.culebra.x86.mir;

import dev.culebra.regalloc.LiveRange;
import dev.culebra.x86.asm.Register.Bank;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A virtual register. One that holds 32 bits of a general register has zeros above them. */
public final class VirtualRegister extends LiveRange implements NodeInput {
    /** An origin says where a value comes from. All but the first can be rematerialised. */
    public enum Derivation {
        COMPUTED,
        /** The value has {@code bits} in every element. */
        CONSTANT,
        /** The value is what lies at {@code place}. */
        STORED,
        /** The value has what lies at {@code place} in every element. */
        REPEATED,
        /** The value is the address of {@code place}. */
        ADDRESS
    }

    public final Bank registerBank;
    public final Derivation origin;
    public final int elementBytes;
    public final long bits;
    private final @Nullable Address place;

    /** The scheduler notes here the loop parameter whose next value this is. */
    public @Nullable VirtualRegister replaces;
    /** The scheduler notes here how often the rest of the block reads the value. */
    public int usesAhead;

    public VirtualRegister(Bank bank, int bytes) {
        this(bank, bytes, Derivation.COMPUTED, bytes, 0, null);
    }

    public VirtualRegister(
            Bank bank, int bytes, Derivation origin, int elementBytes, long bits, @Nullable Address place) {
        super(bank.ordinal(), bytes, origin != Derivation.COMPUTED);
        this.registerBank = bank;
        this.origin = origin;
        this.elementBytes = elementBytes;
        this.bits = bits;
        this.place = place;
    }

    public Address place() {
        return Objects.requireNonNull(place);
    }

    public boolean isZero() {
        return origin == Derivation.CONSTANT && bits == 0;
    }
}
