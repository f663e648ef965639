package dev.culebra.opt;

import static dev.culebra.ir.Op.*;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.interp.Execution;
import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.ir.Verifier;
import dev.culebra.properties.Choices;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * The passes that remove checks go wrong only at edges: an index one past the end, a counter that wraps, two arrays
 * that are one. Large random programs seldom meet those, so here are tiny loops over few terms, each run on many edges.
 */
class LoopEdgesTest {
    private static final int RUNS = 24;
    private static final int MAX_TRIPS = 20;
    private static final Access INTS = Access.indexed(Element.I32, Region.INTS);

    private final MemorySegment frame = MemorySegment.ofArray(new long[Frame.WORDS]);

    @Provide
    Arbitrary<Program> loops() {
        return Choices.arbitrary(random -> new TinyLoop(random).build());
    }

    @Property(tries = 2000, seed = "1")
    void optimisedLoopsFailWhereTheOriginalsDo(@ForAll("loops") Program original, @ForAll int data) {
        Program optimised = original;
        for (Pass pass : Pass.BEFORE_VECTORIZING) optimised = pass.run(optimised);
        for (Pass pass : Pass.AFTER_VECTORIZING) optimised = pass.run(optimised);
        Verifier.verify(optimised);
        Interpreter before = new Interpreter(original);
        Interpreter after = new Interpreter(optimised);
        for (int run = 0; run < RUNS; run++) {
            assertEquals(outcome(before, data + run), outcome(after, data + run));
        }
    }

    private List<Long> outcome(Interpreter interpreter, int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int[][] arrays = new int[2][];
        for (int slot = 0; slot < 2; slot++) {
            arrays[slot] = slot > 0 && random.nextBoolean()
                    ? arrays[0]
                    : random.ints(random.nextInt(8, 14), 0, 9).toArray();
            frame.setAtIndex(JAVA_LONG, Frame.length(slot), arrays[slot].length);
        }
        int origin = random.nextInt(3) > 0 ? 0 : Integer.MAX_VALUE - random.nextInt(-2, 12);
        frame.setAtIndex(JAVA_LONG, Frame.input(0), origin + random.nextInt(-1, 3));
        frame.setAtIndex(JAVA_LONG, Frame.input(1), origin + random.nextInt(-2, 14));
        frame.setAtIndex(JAVA_LONG, Frame.input(2), random.nextInt(-2, 4) - (random.nextBoolean() ? origin : 0));
        MemorySegment[] slots = {MemorySegment.ofArray(arrays[0]), MemorySegment.ofArray(arrays[1])};
        Execution execution = interpreter.newExecution();
        long status = execution.start(frame, slots);
        List<Long> outcome = new ArrayList<>(List.of(status, frame.getAtIndex(JAVA_LONG, Frame.output(0))));
        for (int[] array : arrays) outcome.add((long) Arrays.hashCode(array));
        return outcome;
    }

    private static final class TinyLoop {
        private final Choices random;
        private final Builder b = new Builder(new Function("f", List.of(), Type.VOID, false));
        private final List<Value> terms = new ArrayList<>();
        private Value counter;
        private Value sum;
        private int exits;

        TinyLoop(Choices random) {
            this.random = random;
            for (int k = 0; k < 3; k++) terms.add(b.emit(INPUT, Type.I32, k, null));
            terms.add(b.emit(LENGTH, Type.I32, b.i32(0)));
            counter = terms.get(0);
            sum = b.i32(0);
        }

        private <T> T oneOf(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        Program build() {
            int step = oneOf(List.of(1, 1, 1, 2, 3, -1, -2));
            Value low = oneOf(List.of(terms.get(0), terms.get(0), b.i32(0), b.i32(1)));
            Value high = nudged(terms.get(random.nextBoolean() ? 1 : 3));
            Block header = b.loop(Block.Role.PLAIN, step > 0 ? low : high, sum, b.i32(0));
            counter = header.params()[0];
            sum = header.params()[1];
            Block body = b.block();
            Block done = b.block();
            b.branch(
                    b.op(random.nextInt(3) == 0 ? LE : LT, step > 0 ? counter : low, step > 0 ? high : counter),
                    body,
                    done);
            b.enter(done);
            b.exit(exits++, sum);
            b.enter(body);
            b.check(b.op(NE, header.params()[2], MAX_TRIPS), exits++, b.i32(0));
            Value index = term();
            for (int k = random.nextInt(1, 5); k > 0 && b.isOpen(); k--)
                random.removable(() -> statement(random.nextBoolean() ? index : term()));
            if (b.isOpen()) b.jump(header, b.op(ADD, counter, step), sum, b.op(ADD, header.params()[2], 1));
            return new Program(List.of(b.finish()), 2);
        }

        private Value nudged(Value value) {
            return b.op(ADD, value, oneOf(List.of(0, 0, 0, 1, -1)));
        }

        private Value term() {
            Value other = oneOf(terms);
            return switch (random.nextInt(12)) {
                case 0 -> other;
                case 1 -> b.op(ADD, counter, terms.get(2));
                case 2 -> b.op(SUB, counter, terms.get(0));
                case 3 -> b.op(oneOf(List.of(SUB, MIN, MAX, AND, USHR)), other, counter);
                case 4 -> b.op(oneOf(List.of(SUB, MUL, AND, SHR)), counter, other);
                case 5 -> b.op(REM, counter, terms.get(3));
                default -> counter;
            };
        }

        private void statement(Value base) {
            Value index = nudged(base);
            Value slot = b.i32(random.nextInt(4) / 3);
            int choice = random.nextInt(5);
            if (choice == 0) {
                Value other = nudged(random.nextInt(4) == 0 ? b.i32(0) : oneOf(terms));
                Op op = oneOf(List.of(LT, LE, BELOW, BELOW, NE));
                Value test = random.nextBoolean() ? b.op(op, index, other) : b.op(op, other, index);
                b.check(random.nextInt(3) == 0 ? b.op(NOT, test) : test, exits++, counter);
                return;
            }
            b.check(b.op(BELOW, index, b.emit(LENGTH, Type.I32, slot)), exits++, counter);
            if (!b.isOpen()) return;
            if (choice < 3) b.store(INTS, slot, index, random.nextBoolean() ? sum : b.op(ADD, counter, exits));
            else if (choice == 3) sum = b.op(SUB, b.load(INTS, slot, index), b.op(SHL, sum, random.nextInt(2)));
            else sum = b.op(ADD, b.op(MUL, sum, 31), b.load(INTS, slot, index));
        }
    }
}
