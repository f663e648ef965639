package dev.culebra.formula;

import java.util.Arrays;

/** Makes one step of those that compute the same, as the IR's builder does for tuned code. */
final class CommonSteps {
    private CommonSteps() {}

    static Step[] merge(Step[] steps) {
        Step[] kept = new Step[steps.length];
        int count = 0;
        int[] copies = new int[steps.length];
        // This hash table is at most half full. An entry is one more than the index of a kept step.
        int[] table = new int[Integer.highestOneBit(steps.length) * 4];
        for (int k = 0; k < steps.length; k++) {
            Step step = steps[k].withOperandsFrom(copies);
            int place = hash(step) & (table.length - 1);
            while (table[place] != 0 && !kept[table[place] - 1].computesSameAs(step))
                place = (place + 1) & (table.length - 1);
            if (table[place] == 0) {
                kept[count++] = step;
                table[place] = count;
            }
            copies[k] = table[place] - 1;
        }
        return Arrays.copyOf(kept, count);
    }

    private static int hash(Step step) {
        long hash = Double.doubleToLongBits(step.number()) + step.operation().ordinal() + 128L * step.variable();
        for (int operand : step.operands()) hash = hash * 0x1_0001 + operand;
        return (int) ((hash ^ hash >>> 32) * 0x9E37_79B9_7F4A_7C15L >>> 32);
    }
}
