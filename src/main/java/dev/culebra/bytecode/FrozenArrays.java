package dev.culebra.bytecode;

import dev.culebra.bytecode.Assumption.Test;
import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Translation.Slot;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The primitive arrays under {@code Jit.constant} whose elements were taken as constants. */
final class FrozenArrays {
    private record Frozen(Object copy, BitSet read) {}

    /** Comparing a whole array costs about as much as checking one element in this many. */
    private static final int ELEMENTS_PER_CHECK = 64;

    /** How often an element was taken. */
    int reads;

    private final Walk w;
    private final Map<Bound, Frozen> arrays = new LinkedHashMap<>();

    FrozenArrays(Walk w) {
        this.w = w;
    }

    boolean isFrozen(Bound array) {
        return array.isHinted && !w.lessons.writtenArrays.contains(array.sample);
    }

    long bitsOf(Bound array, int index) {
        Frozen frozen = arrays.get(array);
        if (frozen == null) {
            Object sample = Objects.requireNonNull(array.sample);
            Object copy = Array.newInstance(array.type.getComponentType(), Array.getLength(sample));
            System.arraycopy(sample, 0, copy, 0, Array.getLength(copy));
            frozen = new Frozen(copy, new BitSet());
            arrays.put(array, frozen);
        }
        frozen.read.set(index);
        reads++;
        return Accessor.bits(frozen.copy, index);
    }

    /** The kernel stores into this array. */
    void thaw(Bound array) {
        if (!w.lessons.writtenArrays.add(array.sample)) return;
        for (Bound frozen : arrays.keySet()) if (frozen.sample == array.sample) throw new Lessons.Restart();
    }

    /** Adds that the elements are as they were, and that no store of the kernel can reach them. */
    void assume(List<Slot> slots, List<Assumption> assumptions) {
        for (Map.Entry<Bound, Frozen> entry : arrays.entrySet()) {
            Path path = w.paths.pathOf(entry.getKey());
            assumeContents(path, entry.getValue(), assumptions);
            for (Slot slot : slots) {
                boolean isSegment = slot.type() == MemorySegment.class;
                if (!slot.isWritten() || !(isSegment || slot.type() == entry.getKey().type)) continue;
                Path written =
                        isSegment ? w.paths.step(Accessor.BASE, Objects.requireNonNull(slot.path())) : slot.path();
                if (written == null || w.paths.sampleOf(written) == entry.getKey().sample) thaw(entry.getKey());
                else assumptions.add(new Assumption(Test.DISTINCT, new Path[] {path, written}, null, true));
            }
        }
    }

    private void assumeContents(Path path, Frozen frozen, List<Assumption> assumptions) {
        if (frozen.read.cardinality() * ELEMENTS_PER_CHECK >= Array.getLength(frozen.copy)) {
            assumptions.add(new Assumption(Test.CONTENTS, new Path[] {path}, frozen.copy, true));
            return;
        }
        for (int k = frozen.read.nextSetBit(0); k >= 0; k = frozen.read.nextSetBit(k + 1)) {
            Path[] element = {w.paths.step(Accessor.BITS, path, w.paths.constant(k))};
            assumptions.add(new Assumption(Test.BITS, element, Accessor.bits(frozen.copy, k), true));
        }
    }
}
