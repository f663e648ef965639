package dev.culebra.vector;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Access;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Parser;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.ir.Verifier;
import dev.culebra.opt.Pass;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops with a rare path run mostly in lanes. The work is counted, by loads of the input, in the interpreter. */
class RarePathsTest {
    private static final int LENGTH = 8000;

    /** This stores {@code scale / x[i]}, and takes an arm where {@code x[i]} is negative. The arm goes on to {@code next}. */
    private static final String LOOP = """
            function f -> f64
            b0:
              n i32 = length 0
              jump 0, 1.0 -> head
            head(i i32, scale f64):
              more bool = lt i, n
              branch more -> body, done
            body:
              x f64 = load 0, i [f64 doubles]
              root f64 = sqrt x
              y f64 = div scale, root
              store 1, i, y [f64 doubles]
              negative bool = lt x, 0.0
              branch negative -> arm, usual
            usual:
              jump scale -> next
            arm %s:
              %s
            next(s f64):
              j i32 = add i, 1
              jump j, s -> head
            done:
              return scale
            function deep -> f64
            b0(d f64):
              big bool = lt -50.0, d
              branch big -> down, base
            down:
              e f64 = add d, -1.0
              r f64 = call e @deep
              t f64 = mul r, 0.99
              return t
            base:
              return d
            """;

    private static final String DEPENDENCE = "t f64 = div scale, x\njump t -> next";
    private static final String RECURSION = "t f64 = call x @deep\nstore 1, i, t [f64 doubles]\njump scale -> next";
    private static final String INNER_LOOP = """
            jump 0 -> inner
            inner(k i32):
              again bool = lt k, i
              branch again -> step, out
            step:
              store 1, k, x [f64 doubles]
              l i32 = add k, 500
              jump l -> inner
            out:
              jump scale -> next""";

    private record Run(long result, double[] out, long scalarLoads, long vectorLoads) {}

    @ParameterizedTest
    @ValueSource(strings = {DEPENDENCE, RECURSION, INNER_LOOP})
    void vectorCodeGoesOnAfterEachRareIteration(String arm) {
        for (String mark : List.of("p=0.001", "cold")) {
            Run run = compare(mark, arm, i -> i % 1000 == 17);
            assertTrue(run.scalarLoads < LENGTH / 20, run.scalarLoads + " iterations ran in order");
        }
    }

    @Test
    void vectorCodeIsSeldomTriedWhileThePathIsCommon() {
        Run run = compare("p=0.001", DEPENDENCE, i -> i % 5 == 0);
        assertTrue(run.vectorLoads < LENGTH / 100, run.vectorLoads + " vectors were wasted");
    }

    @Test
    void vectorCodeReturnsOnceThePathIsRareAgain() {
        Run run = compare("p=0.001", DEPENDENCE, i -> i < 1000);
        assertTrue(run.scalarLoads < 2100, run.scalarLoads + " iterations ran in order");
    }

    @Test
    void aPathThatWasMeasuredToBeCommonIsNotReplayed() {
        Vectorized result =
                Vectorizer.run(Parser.parse(LOOP.formatted("p=0.3", RECURSION)).entry(), Target.NARROW);
        assertEquals(1, result.loops().getFirst().lanes());
    }

    @Test
    void anExitThatIsOftenTakenShortensTheTrips() {
        String exit = "exit i, scale #1";
        Run seldom = compare("p=0.001", exit, i -> i == 2);
        Run often = compare("p=0.05", exit, i -> i == 2);
        assertEquals(4, seldom.vectorLoads);
        assertEquals(1, often.vectorLoads);
    }

    private static Run compare(String mark, String arm, IntPredicate takesArm) {
        Program scalar = Parser.parse(LOOP.formatted(mark, arm));
        Program program = scalar;
        for (Pass pass : Pass.BEFORE_VECTORIZING) program = pass.run(program);
        List<Function> bodies = new ArrayList<>(program.functions);
        bodies.set(0, Vectorizer.run(program.entry(), Target.NARROW).function());
        Verifier.verify(new Program(bodies, 2));
        Run expected = run(scalar.functions, takesArm);
        Run actual = run(bodies, takesArm);
        assertEquals(expected.result, actual.result);
        assertArrayEquals(expected.out, actual.out);
        return actual;
    }

    private static Run run(List<Function> functions, IntPredicate takesArm) {
        double[] in = new double[LENGTH];
        double[] out = new double[LENGTH];
        for (int i = 0; i < LENGTH; i++) in[i] = takesArm.test(i) ? -1.001 : 1 + i;
        MemorySegment frame = MemorySegment.ofArray(new long[Frame.WORDS]);
        for (int slot = 0; slot < 2; slot++) {
            frame.setAtIndex(JAVA_LONG, Frame.length(slot), LENGTH);
            frame.setAtIndex(JAVA_LONG, Frame.size(slot), (long) LENGTH * Double.BYTES);
        }
        List<Function> bodies = new ArrayList<>(functions);
        bodies.set(0, countingLoads(functions.get(0)));
        var _ = new Interpreter(new Program(bodies, 2))
                .newExecution()
                .start(frame, MemorySegment.ofArray(in), MemorySegment.ofArray(out));
        long[] words = frame.toArray(JAVA_LONG);
        return new Run(words[Frame.RESULT], out, words[Frame.SUMS], words[Frame.SUMS + 1]);
    }

    /** Counts scalar loads in the frame's first sum, and vector loads in its second. */
    private static Function countingLoads(Function function) {
        Access word = Access.indexed(Element.I64, Region.PRIVATE);
        return new Copier(function) {
            @Override
            protected void copyValue(Value old) {
                super.copyValue(old);
                if (old.op != Op.LOAD) return;
                Value frame = b.emit(Op.FRAME, Type.I64);
                Value place = b.i32(Frame.SUMS + (old.type.isVector() ? 1 : 0));
                b.store(word, frame, place, b.op(Op.ADD, b.load(word, frame, place), 1));
            }
        }.run();
    }
}
