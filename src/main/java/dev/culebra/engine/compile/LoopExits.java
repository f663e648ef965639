package dev.culebra.engine.compile;

import dev.culebra.binding.Translation;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the exits to Java that a kernel may take again and again. */
final class LoopExits {
    private LoopExits() {}

    /** Gives the cause of one in the middle of a loop, or null. One that only waits for a class will soon be gone. */
    static @Nullable Refusal firstCause(Translation translation) {
        for (Block block : translation.program().entry().blocks()) {
            List<Value> instructions = new ArrayList<>(block.body());
            instructions.add(block.terminator());
            for (Value value : instructions) {
                if (value.op != Op.CHECK && value.op != Op.EXIT) continue;
                Refusal cause = translation.exits().get((int) value.imm).cause();
                if (cause != null && cause.awaited() == null && isInIteration(block)) return cause;
            }
        }
        return null;
    }

    /** A block that ends in an exit lies outside the loop, and so does what follows the test in the loop's header. */
    private static boolean isInIteration(Block start) {
        Block block = start;
        while (block.loop() == null && block.dominator() != block) block = block.dominator();
        return block.loop() != null
                && (block == start || !block.isLoopHeader() || block.loop().parent() != null);
    }
}
