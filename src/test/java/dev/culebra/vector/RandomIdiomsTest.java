package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.backend.MachineCode;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import dev.culebra.properties.Choices;
import dev.culebra.vector.plan.LoopChooser;
import dev.culebra.vector.plan.VectorPlan;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.x86.Native;
import dev.culebra.x86.X86Backend;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/** Runs loops of random idioms before and after vectorising, and requires that each treatment was used. */
@StatisticsReport(onFailureOnly = true)
class RandomIdiomsTest {
    private static final double ANY_COST = 1e9;

    private static final List<String> TREATMENTS = List.of(
            "Reduction",
            "HornerSum",
            "Scan",
            "PreviousValue",
            "Compression",
            "Expansion",
            "SelectReduction",
            "forwarded",
            "two extremes",
            "OrderedSum",
            "SerialChain",
            "ModularSum",
            "SerialTail",
            "IndexedExtreme",
            "nearby",
            "WordUpdate",
            "in place",
            "reversed",
            "packed stores",
            "packed terms",
            "packed variables");

    @Provide
    Arbitrary<Sample> loops() {
        return Choices.arbitrary(RandomIdioms::generate);
    }

    @Property(tries = 500, seed = "1")
    void vectorLoopsDoWhatScalarLoopsDo(
            @ForAll("loops") Sample sample, @ForAll boolean isOptimised, @ForAll boolean isWide) {
        Program scalar = Pass.CLEAN.run(sample.program());
        if (isOptimised) for (Pass pass : Pass.BEFORE_VECTORIZING) scalar = pass.run(scalar);
        Target target = isWide ? Target.WIDE : Target.NARROW;
        Program vector = new Program(
                List.of(Vectorizer.run(scalar.entry(), target, ANY_COST, false).function()), scalar.slots);
        Verifier.verify(vector);
        Sample.Outcome expected = sample.interpret(sample.program());
        assertEquals(expected, sample.interpret(vector));
        if (isOptimised) assertNativeGives(expected, sample, vector, target);
        List<String> used = treatments(scalar.entry(), target);
        for (String treatment : TREATMENTS) {
            Statistics.label(treatment)
                    .collect(used.contains(treatment))
                    .coverage(loops -> loops.check(true).count(count -> count > 0));
        }
    }

    private static void assertNativeGives(Sample.Outcome expected, Sample sample, Program vector, Target target) {
        Program tuned = vector;
        for (Pass pass : Pass.AFTER_VECTORIZING) tuned = pass.run(tuned);
        MachineCode code = new X86Backend(target).compile(tuned);
        if (!Native.targets().contains(target)) return;
        try (Native machine = new Native(code)) {
            assertEquals(expected, sample.run(machine));
        }
    }

    private static List<String> treatments(Function function, Target target) {
        List<String> used = new ArrayList<>();
        LoopChooser choices = new LoopChooser(function, target, ANY_COST, false);
        for (Loop loop : function.loops()) {
            VectorPlan plan = choices.planFor(loop);
            if (plan == null) continue;
            for (Recurrence recurrence : plan.facts.recurrences.all())
                used.add(recurrence.getClass().getSimpleName());
            if (Collections.frequency(used, "SelectReduction") == 2) used.add("two extremes");
            if (!plan.facts.dependences.races.isEmpty()) used.add("in place");
            for (Value value : plan.facts.body.values)
                if (value.op == Op.LOAD && plan.facts.isNearby(value)) used.add("nearby");
            if (plan.facts.direction < 0) used.add("reversed");
            if (!plan.packs.stored.isEmpty()) used.add("packed stores");
            if (!plan.packs.terms.isEmpty()) used.add("packed terms");
            if (!plan.packs.variables.isEmpty()) used.add("packed variables");
            if (!plan.facts.recurrences.feedingStores().isEmpty()) used.add("forwarded");
        }
        return used;
    }
}
