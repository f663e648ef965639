package dev.culebra.staging;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.culebra.staging.StagedSet.Contents;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StoredFlagsTest {
    private static final RowCopier COPIER = copierOfFlags();

    private static RowCopier copierOfFlags() {
        StagingPlan plan = new StagingPlan();
        Contents flags = plan.addSource(boolean[].class, 1);
        plan.addPrimitives(flags, true);
        return RowCopierWriter.copierOf(flags);
    }

    /** A byte with no mark stands for a flag that another thread may own, so a stale value in it must not come back. */
    @Property(tries = 100, seed = "1")
    void exactlyTheMarkedFlagsAreWritten(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int at = random.nextInt(9);
        int from = random.nextBoolean() ? at : random.nextInt(9);
        int count = random.nextInt(1500);
        byte[] copy = new byte[at + count];
        boolean[] flags = new boolean[from + count + 1];
        boolean[] expected = flags.clone();
        int share = 0;
        for (int k = 0; k < count; k++) {
            if (k % 256 == 0) share = new int[] {0, 1, 299, 300}[random.nextInt(4)];
            boolean isStored = random.nextInt(300) < share;
            boolean flag = random.nextBoolean();
            copy[at + k] = (byte) ((isStored ? StoredFlags.MARK : 0) | (flag ? 1 : 0));
            flags[from + k] = !flag;
            expected[from + k] = isStored == flag;
        }
        StoredFlags.write(COPIER, copy, at, flags, from, count);
        assertArrayEquals(expected, flags);
    }
}
