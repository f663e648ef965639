package dev.culebra.opt.nest;

import static java.lang.foreign.ValueLayout.*;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.backend.MachineCode;
import dev.culebra.interp.Execution;
import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Target;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import dev.culebra.opt.nest.RandomNest.Made;
import dev.culebra.opt.nest.schedule.Change;
import dev.culebra.opt.nest.schedule.NestOptions;
import dev.culebra.opt.nest.schedule.Technique;
import dev.culebra.properties.Choices;
import dev.culebra.vector.Vectorizer;
import dev.culebra.x86.Native;
import dev.culebra.x86.X86Backend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToLongBiFunction;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/**
 * A restructured nest leaves the same memory, and fails at the same place, as the one that it was made from. The tiles here
 * are tiny, so that small matrices have several, and the data have short arrays, narrow rows and arrays that are one.
 */
@StatisticsReport(onFailureOnly = true)
class RandomNestsTest {
    private static final int RUNS = 4;
    private static final int GUARD_FAILED = 999;

    @Provide
    Arbitrary<Made> nests() {
        return Choices.arbitrary(RandomNest::make);
    }

    @Property(tries = 200, seed = "1")
    void interpreted(@ForAll("nests") Made nest, @ForAll int seed, @ForAll boolean isWide) {
        NestOptimizer optimizer = optimizerFor(isWide ? Target.WIDE : Target.NARROW);
        Program restructured = optimizer.run(prepared(nest));
        Verifier.verify(restructured);
        Program withoutFallback = withoutFallback(restructured);
        for (int run = 0; run < RUNS && !optimizer.copied.isEmpty(); run++) {
            List<Object> expected = interpret(nest.program(), nest, seed + run);
            List<Object> actual = interpret(withoutFallback, nest, seed + run);
            boolean passes = !actual.getFirst().equals((long) GUARD_FAILED);
            assertEquals(expected, passes ? actual : interpret(restructured, nest, seed + run), restructured::toString);
            if (passes) for (Change change : optimizer.changes) Statistics.collect(change.technique());
            else Statistics.collect(expected.getFirst().equals(0L) ? "refused" : "threw");
        }
        Statistics.coverage(ran -> {
            for (Technique technique : Technique.values()) ran.check(technique).count(runs -> runs > 0);
            ran.check("refused").count(runs -> runs > 20);
            ran.check("threw").count(runs -> runs > 20);
        });
    }

    @Property(tries = 25, seed = "2")
    void asMachineCode(@ForAll("nests") Made nest, @ForAll int seed) {
        for (Target target : List.of(Target.NARROW, Target.WIDE)) {
            Program program = Pass.CLEAN.run(Pass.HOIST.run(optimizerFor(target).run(prepared(nest))));
            program = new Program(
                    List.of(Vectorizer.run(program.entry(), target, false).function()), program.slots);
            for (Pass pass : Pass.AFTER_VECTORIZING) program = pass.run(program);
            Verifier.verify(program);
            MachineCode code = new X86Backend(target).compile(program);
            if (!Native.targets().contains(target)) continue;
            try (Native machine = new Native(code)) {
                for (int run = 0; run < RUNS; run++) {
                    List<Object> actual = outcome(nest, seed + run, machine.frame(), (_, slots) -> {
                        long status = machine.start(slots);
                        while (status == Frame.POLLED) status = machine.resume(slots);
                        return status;
                    });
                    assertEquals(interpret(nest.program(), nest, seed + run), actual);
                }
            }
        }
    }

    private static NestOptimizer optimizerFor(Target target) {
        return new NestOptimizer(new NestOptions(target, false, 7, 7, 5, 2));
    }

    private static Program prepared(Made nest) {
        Program program = nest.program();
        for (Pass pass : Pass.BEFORE_VECTORIZING.subList(0, Pass.BEFORE_VECTORIZING.indexOf(Pass.HOIST)))
            program = pass.run(program);
        return program;
    }

    /** Makes a failing guard leave, which shows whether a run used the restructured nest. Only a guard has a measured way here. */
    private static Program withoutFallback(Program program) {
        Function function = new Copier(program.entry()) {
            @Override
            protected void copyTerminator(Block old) {
                if (old.probability() == 0) b.exit(GUARD_FAILED);
                else super.copyTerminator(old);
            }
        }.run();
        return new Program(List.of(function), program.slots);
    }

    private static List<Object> interpret(Program program, Made nest, int seed) {
        Execution execution = new Interpreter(program).newExecution();
        return outcome(nest, seed, MemorySegment.ofArray(new long[Frame.WORDS]), execution::start);
    }

    private static List<Object> outcome(
            Made nest, int seed, MemorySegment frame, ToLongBiFunction<MemorySegment, MemorySegment[]> machine) {
        SplittableRandom random = new SplittableRandom(seed);
        int n = random.nextInt(-1, nest.program().entry().loops().size() > 2 ? 21 : 40);
        int m = random.nextInt(6) == 0 ? random.nextInt(3) : random.nextInt(21);
        int extent = Math.max(Math.max(n, m), 8) + 4;
        int width = extent - (random.nextInt(8) == 0 ? random.nextInt(8) : 0);
        frame.setAtIndex(JAVA_LONG, Frame.input(RandomNest.N), n);
        frame.setAtIndex(JAVA_LONG, Frame.input(RandomNest.M), m);
        frame.setAtIndex(JAVA_LONG, Frame.input(RandomNest.FIXED), random.nextInt(1, 8));
        frame.setAtIndex(
                JAVA_LONG,
                Frame.input(RandomNest.WIDTH),
                random.nextInt(40) == 0 ? 1 << 30 : random.nextInt(16) == 0 ? 1 : width);
        int size = extent * Math.max(width, RandomNest.CONSTANT_WIDTH);
        frame.setAtIndex(
                JAVA_LONG, Frame.input(RandomNest.OFFSET), random.nextInt(4) == 0 ? random.nextInt(size) : size);
        MemorySegment[] slots = new MemorySegment[RandomNest.SLOTS];
        for (int slot = 0; slot < slots.length; slot++) {
            int length = slot == 0 ? slots.length * size : size;
            if (random.nextInt(10) == 0) length = Math.max(0, n * width - random.nextInt(-width, width));
            boolean isShared = slot > 0 && random.nextInt(7) == 0;
            slots[slot] = isShared ? slots[random.nextInt(slot)] : array(nest.element(), length, random);
            frame.setAtIndex(JAVA_LONG, Frame.length(slot), slots[slot].byteSize() / nest.element().bytes);
            frame.setAtIndex(JAVA_LONG, Frame.size(slot), slots[slot].byteSize());
        }
        long status = machine.applyAsLong(frame, slots);
        List<Object> outcome = new ArrayList<>(List.of(status, frame.getAtIndex(JAVA_LONG, Frame.output(0))));
        for (MemorySegment slot : slots)
            outcome.add(Arrays.deepHashCode(new Object[] {slot.heapBase().orElseThrow()}));
        return outcome;
    }

    private static MemorySegment array(Element element, int length, SplittableRandom random) {
        MemorySegment array = switch (element) {
            case F64 -> MemorySegment.ofArray(random.doubles(length, -1, 1).toArray());
            case I64 -> MemorySegment.ofArray(random.longs(length).toArray());
            case I32 -> MemorySegment.ofArray(random.ints(length).toArray());
            case F32 -> MemorySegment.ofArray(new float[length]);
            default -> MemorySegment.ofArray(new short[length]);
        };
        for (int k = 0; k < length; k++) {
            if (element == Element.F32) array.setAtIndex(JAVA_FLOAT, k, random.nextFloat(-1, 1));
            if (element == Element.I16) array.setAtIndex(JAVA_SHORT, k, (short) random.nextInt());
        }
        return array;
    }
}
