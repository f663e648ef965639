package dev.culebra.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.ir.Block;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Parser;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class BlockFrequenciesTest {
    /** Each block of interest stores to the element that bears its number. */
    private static final Function NEST = Parser.parse("""
            function f -> void
            b0(n i32):
              jump 0 -> outer
            outer(i i32):
              more bool = lt i, n
              branch more -> row, done
            row p=0.99:
              jump 0 -> inner
            inner(j i32):
              again bool = lt j, i
              branch again -> cell, next
            cell p=0.75:
              odd bool = eq j, n
              branch odd -> rare, usual
            rare p=0.02:
              store 0, 1, j [i32 ints]
              jump -> join
            usual:
              jump -> join
            join:
              store 0, 2, j [i32 ints]
              k i32 = add j, 1
              jump k -> inner
            next p=0.25:
              store 0, 3, i [i32 ints]
              l i32 = add i, 1
              jump l -> outer
            done p=0.01:
              store 0, 4, i [i32 ints]
              return
            """).entry();

    @Test
    void measuredProbabilitiesGiveTripCountsAndShares() {
        BlockFrequencies frequencies = BlockFrequencies.forCosts(NEST);
        assertEquals(100, frequencies.rounds(NEST.loops().get(0)), 1e-6);
        assertEquals(4, frequencies.rounds(NEST.loops().get(1)), 1e-6);
        double[] expected = {99 * 3 * 0.02, 99 * 3, 99, 1};
        for (int k = 0; k < expected.length; k++) assertEquals(expected[k], frequencies.of(block(k + 1)), 1e-6);
    }

    @Test
    void aLoopIsLeftAsOftenAsItIsEnteredWhenItsRoundsAreCapped() {
        assertEquals(1, BlockFrequencies.forAllocation(NEST).of(block(4)), 1e-6);
    }

    @Test
    void anImprobableArmIsUnlikelyButTheEndOfALoopIsNot() {
        boolean[] isUnlikely = UnlikelyArms.below(0.1, NEST);
        List<Block> found = new ArrayList<>(NEST.blocks());
        found.removeIf(block -> !isUnlikely[block.id()]);
        assertEquals(List.of(block(1)), found);
    }

    @Test
    void probabilitiesSurviveTheTextForm() {
        assertEquals(
                0.02,
                Parser.parse(NEST.toString())
                        .entry()
                        .blocks()
                        .get(block(1).id())
                        .probability(),
                1e-6);
    }

    private static Block block(int number) {
        for (Block block : NEST.blocks()) {
            for (Value value : block.body())
                if (value.op == Op.STORE && value.index().isConstant(number)) return block;
        }
        throw new AssertionError(number);
    }
}
