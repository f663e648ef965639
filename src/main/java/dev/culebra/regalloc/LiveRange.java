package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A value that needs a register. It has one definition, or none if it can be rematerialised. */
public class LiveRange {
    static final LiveRange[] NONE = {};
    static final int NEVER = Integer.MAX_VALUE;
    private static final int[] NO_USES = {};
    /** Keeps a search short; its answer is only ever a heuristic. */
    private static final int MAX_COLD_USES_SKIPPED = 64;

    public final int bank;
    /** This is the size of its stack slot: a power of two. */
    public final int bytes;
    /** This says whether the client can make it afresh anywhere, with no other register. It then needs no slot. */
    public final boolean isRematerializable;

    /** This is the block that defines it. */
    @Nullable
    CodeBlock block;
    /** The variable may be live from {@code start} to {@code end}. */
    int start = NEVER;

    int end;
    boolean isUnused;
    /** This holds twice the position of each use, plus one if the use is cold, in descending order. */
    private int[] uses = NO_USES;

    private int useCount;

    /** This is where it is, at the allocator's current position. */
    int register = MEMORY;
    /** This is where it was defined, or where the current loop keeps it. */
    int home = MEMORY;
    /** This is a register in which an instruction will want it. */
    int hint = MEMORY;
    /** This is a block parameter that it will flow into. */
    @Nullable
    LiveRange partner;
    /** This holds the registers that hot instructions clobber while it is live. */
    long unsafe;

    /** This is the total frequency of the places where it is stored for lack of a register. */
    float storeFrequency;

    boolean isStoredAtDefinition;
    int slot = -1;

    // Scratch fields, each valid within one step.
    int liveIndex = -1;
    int slotReaders;
    float weight;
    boolean needsRegister;

    @Nullable
    CodeBlock weighedFor;

    public LiveRange(int bank, int bytes, boolean isRematerializable) {
        this.bank = bank;
        this.bytes = bytes;
        this.isRematerializable = isRematerializable;
    }

    /**
     * Gives the offset of the variable's slot in the spill area, once allocated. It is a multiple of {@link #bytes}.
     */
    public final int slot() {
        return slot;
    }

    /** Asks for this register, if it is free. */
    public final void prefer(int wanted) {
        hint = wanted;
    }

    /** Adds a use. Uses must be added from last to first. */
    final void addUse(int position, boolean isCold) {
        if (useCount == uses.length) uses = Arrays.copyOf(uses, Math.max(2, 2 * useCount));
        uses[useCount++] = 2 * position + (isCold ? 1 : 0);
    }

    /** Gives the first use after a position, or {@link #NEVER}. */
    final int useAfter(int position, boolean countsCold) {
        int low = 0;
        for (int high = useCount; low < high; ) {
            int middle = (low + high) >>> 1;
            if (uses[middle] >> 1 > position) low = middle + 1;
            else high = middle;
        }
        for (int k = low - 1; k >= 0; k--) {
            if (countsCold || (uses[k] & 1) == 0 || low - k > MAX_COLD_USES_SKIPPED) return uses[k] >> 1;
        }
        return NEVER;
    }

    /** Gives the register that would save a move later, or {@link RegisterFile#MEMORY} if there is none. */
    final int wanted() {
        int fallback = MEMORY;
        LiveRange link = this;
        // Partners can form a cycle round a loop, and a distant one matters little.
        for (int steps = 0; link != null && steps < 6; steps++, link = link.partner) {
            if (link.home != MEMORY) return link.home;
            if (fallback == MEMORY) fallback = link.hint;
        }
        return fallback;
    }
}
