package dev.culebra.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Op;
import dev.culebra.ir.Program;
import dev.culebra.ir.Region;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.Pass;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Checks that what the passes add to a huge function is bounded, and that each loop left scalar says why. */
class WorkLimitsTest {
    private static final Access INTS = Access.indexed(Element.I32, Region.INTS);

    private final Builder b = new Builder(new Function("huge", List.of(), Type.I32, false));

    /** Emits a loop that adds up an array, times each of some elements of another. */
    private Value sum(Value start, int factors, boolean isCold) {
        if (isCold) {
            Block cold = b.coldBlock();
            b.jump(cold);
            b.enter(cold);
        }
        Block header = b.loop(Block.Role.PLAIN, b.i32(0), start);
        Value i = header.params()[0];
        Value total = header.params()[1];
        Block body = b.block();
        Block done = b.block();
        b.branch(b.op(Op.LT, i, b.emit(Op.LENGTH, Type.I32, b.i32(0))), body, done);
        b.enter(body);
        Value element = b.load(INTS, b.i32(0), i);
        for (int k = 0; k < factors; k++) {
            total = b.op(Op.ADD, total, b.op(Op.MUL, element, b.load(INTS, b.i32(1), b.i32(k))));
        }
        b.jump(header, b.op(Op.ADD, i, 1), total);
        b.enter(done);
        return header.params()[1];
    }

    @Test
    void loopsBeyondTheBudgetStayScalarAndSaySo() {
        Value total = b.i32(0);
        for (int k = 0; k < 500; k++) total = sum(total, 1, false);
        b.ret(total);
        List<LoopReport> loops = Vectorizer.run(b.finish(), Target.NARROW).loops();
        assertEquals(500, loops.size());
        assertEquals(8, loops.get(300).lanes());
        assertTrue(loops.getLast().isMissed() && loops.getLast().note().contains("40000 instructions"));
    }

    @Test
    void aLoopBehindAnOverlapTestSaysThatItMayRunScalar() {
        int[] data = new int[100];
        int[] same = data;
        Report report = Jit.observe(() -> Jit.engine().strict().range(99).forEach(i -> data[i + 1] = same[i] + 1))
                .getFirst();
        assertEquals(99, data[99]);
        assertTrue(report.toString().contains("where its arrays overlap"), report::toString);
    }

    @Test
    void aColdLoopHasAReasonToo() {
        b.ret(sum(b.i32(0), 1, true));
        LoopReport loop = Vectorizer.run(b.finish(), Target.NARROW).loops().getFirst();
        assertTrue(loop.isMissed() && loop.note().contains("seldom runs"), loop::toString);
    }

    @Test
    void onlySoManyLoadsAreHoisted() {
        b.ret(sum(b.i32(0), 3000, false));
        int blocks = Pass.HOIST
                .run(new Program(List.of(b.finish()), 2))
                .entry()
                .blocks()
                .size();
        assertTrue(blocks > 1000 && blocks < 4000, blocks + " blocks");
    }
}
