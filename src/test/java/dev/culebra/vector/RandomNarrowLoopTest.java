package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import dev.culebra.properties.Choices;
import dev.culebra.x86.Native;
import dev.culebra.x86.X86Backend;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/**
 * Runs random loops over bytes and shorts before and after vectorising: in the interpreter for both targets, and as
 * native code for those that this machine has.
 */
@StatisticsReport(onFailureOnly = true)
class RandomNarrowLoopTest {
    private static final List<Op> IDIOMS = List.of(
            Op.ADD_SATURATED,
            Op.ADD_SATURATED_UNSIGNED,
            Op.SUB_SATURATED,
            Op.SUB_SATURATED_UNSIGNED,
            Op.AVERAGE_UNSIGNED,
            Op.MIN_UNSIGNED,
            Op.MAX_UNSIGNED,
            Op.PACK,
            Op.PACK_UNSIGNED,
            Op.ZIP,
            Op.LOOK_UP,
            Op.DOT_PAIRS,
            Op.SUM_DISTANCES,
            Op.SIGN_BITS);

    @Provide
    Arbitrary<Sample> loops() {
        return Choices.arbitrary(RandomNarrowLoop::generate);
    }

    @Property(tries = 300, seed = "1")
    void narrowLanesDoWhatScalarLoopsDo(
            @ForAll("loops") Sample sample, @ForAll boolean isOptimised, @ForAll boolean isWide) {
        Target target = isWide ? Target.WIDE : Target.NARROW;
        Program scalar = Pass.CLEAN.run(sample.program());
        if (isOptimised) for (Pass pass : Pass.BEFORE_VECTORIZING) scalar = pass.run(scalar);
        Program vector = new Program(
                List.of(Vectorizer.run(scalar.entry(), target, 1e9, false).function()), scalar.slots);
        Verifier.verify(vector);
        Set<Op> ops = EnumSet.noneOf(Op.class);
        boolean isNarrow = false;
        for (Block block : vector.entry().blocks()) {
            for (Value value : block.body()) {
                ops.add(value.op);
                isNarrow |= value.type.isNarrow();
            }
        }
        Statistics.label("narrow")
                .collect(isNarrow)
                .coverage(loops -> loops.check(true).percentage(share -> share > 40));
        for (Op op : IDIOMS)
            Statistics.label(op.name())
                    .collect(ops.contains(op))
                    .coverage(loops -> loops.check(true).count(count -> count > 0));
        if (!isNarrow) return;

        Sample.Outcome expected = sample.interpret(sample.program());
        for (Pass pass : isOptimised ? Pass.AFTER_VECTORIZING : List.of(Pass.SAFEPOINTS)) vector = pass.run(vector);
        Verifier.verify(vector);
        assertEquals(expected, sample.interpret(vector));
        MachineCode code = new X86Backend(target).compile(vector);
        if (!Native.targets().contains(target)) return;
        try (Native machine = new Native(code)) {
            assertEquals(expected, sample.run(machine));
        }
    }
}
