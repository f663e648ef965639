package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.interp.Execution;
import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Access;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Sample;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import dev.culebra.properties.Choices;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;
import net.jqwik.api.statistics.StatisticsReport;

/**
 * Runs random loops on native arrays that straddle two pages. Where the plain loop leaves an array's second page alone,
 * that page is taken away while the array keeps its length, and the interpreter then rejects any access to it.
 */
@StatisticsReport(onFailureOnly = true)
class ReadAheadTest {
    private static final int ARRAYS = 8;

    @Provide
    Arbitrary<Sample> loops() {
        return Choices.arbitrary(
                random -> random.nextInt(4) == 3 ? RandomIdioms.generate(random) : RandomLoop.generate(random));
    }

    @Property(tries = 250, seed = "1")
    void optimisedLoopsTouchOnlyThePagesThatPlainOnesDo(@ForAll("loops") Sample sample, @ForAll boolean isWide) {
        Program plain = inNativeMemory(sample.program());
        Program program = plain;
        for (Pass pass : Pass.BEFORE_VECTORIZING) program = pass.run(program);
        Vectorized result = Vectorizer.run(program.entry(), isWide ? Target.WIDE : Target.NARROW, 1e9, false);
        List<Function> bodies = new ArrayList<>(program.functions);
        bodies.set(0, result.function());
        program = new Program(bodies, program.slots);
        for (Pass pass : Pass.AFTER_VECTORIZING) program = pass.run(program);
        Verifier.verify(program);

        BitSet whole = neededWhole(sample, plain);
        assertEquals(runCut(sample, plain, whole), runCut(sample, program, whole));
        Statistics.label("vectorised")
                .collect(result.loops().stream().anyMatch(loop -> loop.lanes() > 1))
                .coverage(loops -> loops.check(true).percentage(share -> share > 30));
    }

    private static Program inNativeMemory(Program program) {
        Copier copier = new Copier(program.entry()) {
            @Override
            protected void copyValue(Value old) {
                if (old.usesSlot()) {
                    Access raw = Access.indexed(old.access().element(), Region.RAW);
                    bind(old, b.emit(old.op, old.type, 0, raw, mapAll(old.args)));
                } else {
                    super.copyValue(old);
                }
            }
        };
        return new Program(List.of(copier.run()), program.slots);
    }

    /** Finds the arrays whose second page a program touches. */
    private static BitSet neededWhole(Sample sample, Program program) {
        BitSet found = new BitSet();
        found.set(0, ARRAYS);
        for (int slot = 0; slot < ARRAYS; slot++) {
            found.clear(slot);
            try {
                runCut(sample, program, found);
            } catch (IllegalStateException outOfBounds) {
                found.set(slot);
            }
        }
        return found;
    }

    private static Sample.Outcome runCut(Sample sample, Program program, BitSet whole) {
        MemorySegment frame = MemorySegment.ofArray(new long[Frame.WORDS]);
        Execution execution = new Interpreter(program).newExecution();
        return sample.run(new Sample.Machine() {
            @Override
            public MemorySegment frame() {
                return frame;
            }

            @Override
            public long start(MemorySegment... slots) {
                SplittableRandom random = new SplittableRandom(sample.seed());
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment[] cut = slots.clone();
                    for (int k = 0; k < ARRAYS; k++) {
                        long size = slots[k].byteSize();
                        long inFirstPage = random.nextLong(size) & (random.nextBoolean() ? -8 : -1);
                        cut[k] = arena.allocate(2L * Region.PAGE_BYTES, Region.PAGE_BYTES)
                                .asSlice(Region.PAGE_BYTES - inFirstPage, size)
                                .copyFrom(slots[k])
                                .asSlice(0, whole.get(k) ? size : inFirstPage);
                    }
                    long status = execution.start(frame, cut);
                    while (status == Frame.POLLED) status = execution.resume(frame, cut);
                    for (int k = 0; k < ARRAYS; k++) slots[k].copyFrom(cut[k]);
                    return status;
                }
            }

            @Override
            public long resume(MemorySegment... slots) {
                throw new AssertionError("these loops fetch no rows");
            }

            @Override
            public MemorySegment read(long address, long bytes) {
                return execution.read(address, bytes);
            }
        });
    }
}
