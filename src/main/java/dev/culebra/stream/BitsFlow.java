package dev.culebra.stream;

import dev.culebra.classfile.NativeOnly;
import java.util.BitSet;

/** The indices of the bits that are set. The translator sees to it that no stage changes the set. */
public final class BitsFlow extends Flow implements NativeOnly {
    private final BitSet set;

    BitsFlow(BitSet set) {
        super(ElementKind.INT);
        this.set = set;
    }

    @Override
    boolean run(Sink sink) {
        for (int bit = set.nextSetBit(0); bit >= 0; bit = bit == Integer.MAX_VALUE ? -1 : set.nextSetBit(bit + 1)) {
            if (!sink.accept(bit)) return false;
        }
        return true;
    }

    @Override
    boolean isSized() {
        return true;
    }

    @Override
    long size() {
        return set.cardinality();
    }
}
