package dev.culebra.opt;

import dev.culebra.analysis.CountedLoop;
import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Replaces a loop with a few constant trips by copies of its body, innermost first. Indices become constants, local
 * arrays can become values, and the loop around it becomes one that the vectoriser finds simple.
 */
final class Unroller extends Duplicator {
    private static final int MAX_ROUNDS = 3;
    private static final int MAX_UNROLLED_SIZE = 600;
    /** All the loops of one round may unroll to this many instructions. */
    private static final int BUDGET = 3000;

    /** A loop over arrays with more trips than these may do better as a vector loop itself. */
    private static final int MAX_OUTERMOST_TRIPS = 4;

    private static final int MAX_INNER_TRIPS = 9;
    private static final int MAX_TRIPS = 32;

    private Unroller(Function source, List<List<Block>> loops) {
        super(source, loops);
    }

    static Function run(Function function) {
        Function current = function;
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<List<Block>> chosen = new ArrayList<>();
            long total = 0;
            for (Loop loop : current.loops()) {
                long size = unrolledSize(loop);
                if (size > MAX_UNROLLED_SIZE || total + size > BUDGET) continue;
                total += size;
                chosen.add(loop.blocks());
            }
            if (chosen.isEmpty()) break;
            current = new Unroller(current, chosen).run();
        }
        return current;
    }

    /** Gives a loop's size once unrolled, or {@code Long.MAX_VALUE} if it should stay a loop. */
    private static long unrolledSize(Loop loop) {
        boolean isPlain = loop.children().isEmpty() && loop.header.role() == Block.Role.PLAIN && !loop.header.isCold();
        CountedLoop counted = isPlain ? CountedLoop.of(loop) : null;
        long trips = counted == null ? -1 : counted.constantTrips();
        if (trips < 0 || trips > MAX_TRIPS) return Long.MAX_VALUE;
        int size = loop.size();
        for (Block block : loop.blocks()) {
            for (Value value : block.body()) {
                if (value.usesSlot() && trips > (loop.depth() == 1 ? MAX_OUTERMOST_TRIPS : MAX_INNER_TRIPS)) {
                    return Long.MAX_VALUE;
                }
                if (value.op == Op.CALL) size += value.callee().size();
            }
        }
        return trips * size;
    }

    @Override
    protected void enterLoop(Block header) {
        if (!isDuplicated(header)) {
            super.enterLoop(header);
            return;
        }
        CountedLoop counted = Objects.requireNonNull(CountedLoop.of(Objects.requireNonNull(header.loop())));
        // The counter is a constant in each copy, so the last test folds to the exit.
        boolean goesOn = true;
        while (goesOn) goesOn = copyTest(counted.loop(), counted.body()) && copyRest(counted.loop(), counted.body());
    }
}
