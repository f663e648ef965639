package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Assumption;
import dev.culebra.binding.Assumption.Test;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Translation.Slot;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Restart;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The primitive arrays under {@code Jit.constant} whose elements were taken as constants. */
public final class FrozenArrays {
    private record Frozen(Object copy, BitSet read) {}

    /** Comparing a whole array costs about as much as checking one element in this many. */
    private static final int ELEMENTS_PER_CHECK = 64;

    /** The kernel may write an array that is under {@code Jit.constant}. */
    private static final Fact<Object> WRITTEN = new Fact<>();

    private int reads;

    private final Map<Bound, Frozen> arrays = new LinkedHashMap<>();

    private final Findings findings;
    private final PathTable paths;

    public FrozenArrays(Findings findings, PathTable paths) {
        this.findings = findings;
        this.paths = paths;
    }

    Set<Bound> all() {
        return arrays.keySet();
    }

    boolean isFrozen(Bound array) {
        return array.isHinted && !findings.holds(WRITTEN, array.sample);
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
        return PathStep.bits(frozen.copy, index);
    }

    /** Records that the kernel stores into this array. Tells whether this walk has taken its elements as constants. */
    boolean thaw(Bound array) {
        if (!findings.learn(WRITTEN, array.sample)) return false;
        for (Bound frozen : arrays.keySet()) if (frozen.sample == array.sample) return true;
        return false;
    }

    /** Gives how often an element has been taken as a constant. */
    public int reads() {
        return reads;
    }

    /** Adds that the elements are as they were, and that no store of the kernel can reach them. */
    public void assume(List<Slot> slots, List<Assumption> assumptions) {
        for (Map.Entry<Bound, Frozen> entry : arrays.entrySet()) {
            AccessPath path = paths.pathOf(entry.getKey());
            assumeContents(path, entry.getValue(), assumptions);
            for (Slot slot : slots) {
                boolean isSegment = slot.type() == MemorySegment.class;
                if (!slot.isWritten() || !(isSegment || slot.type() == entry.getKey().type)) continue;
                AccessPath written =
                        isSegment ? paths.step(PathStep.BASE, Objects.requireNonNull(slot.path())) : slot.path();
                if (written != null && paths.sampleOf(written) != entry.getKey().sample) {
                    assumptions.add(new Assumption(Test.DISTINCT, new AccessPath[] {path, written}, null, true));
                } else if (thaw(entry.getKey())) {
                    throw new Restart();
                }
            }
        }
    }

    private void assumeContents(AccessPath path, Frozen frozen, List<Assumption> assumptions) {
        if (frozen.read.cardinality() * ELEMENTS_PER_CHECK >= Array.getLength(frozen.copy)) {
            assumptions.add(new Assumption(Test.CONTENTS, new AccessPath[] {path}, frozen.copy, true));
            return;
        }
        for (int k = frozen.read.nextSetBit(0); k >= 0; k = frozen.read.nextSetBit(k + 1)) {
            AccessPath[] element = {paths.step(PathStep.BITS, path, paths.constant(k))};
            assumptions.add(new Assumption(Test.BITS, element, PathStep.bits(frozen.copy, k), true));
        }
    }
}
