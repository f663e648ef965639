package dev.culebra.analysis;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.RandomBits;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class IntervalTest {
    private static final List<Op> OPS = List.of(
            Op.ADD,
            Op.SUB,
            Op.MUL,
            Op.DIV,
            Op.REM,
            Op.NEG,
            Op.NOT,
            Op.ABS,
            Op.MIN,
            Op.MAX,
            Op.AND,
            Op.OR,
            Op.XOR,
            Op.SHL,
            Op.SHR,
            Op.USHR,
            Op.BIT_COUNT,
            Op.LEADING_ZEROS,
            Op.TRAILING_ZEROS,
            Op.SIGN_EXTEND_8,
            Op.SIGN_EXTEND_16);

    @Test
    void everyResultLiesInItsInterval() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 200_000; round++) {
            Kind kind = random.nextBoolean() ? Kind.I32 : Kind.I64;
            Op op = OPS.get(random.nextInt(OPS.size()));
            long x = RandomBits.next(random, kind);
            long y = RandomBits.next(random, kind);
            if (y == 0 && (op == Op.DIV || op == Op.REM)) continue;
            Interval xs = around(x, kind, random);
            Interval ys = around(y, kind, random);
            Interval results = Interval.apply(op, kind, xs, ys);
            long result = Evaluator.evaluate(op, kind, kind, x, y, y);
            assertTrue(
                    new Interval(result, result).isWithin(results) && results.isWithin(Interval.all(kind)),
                    () -> op + " of " + x + " in " + xs + " and " + y + " in " + ys + " is not in " + results);
        }
    }

    private static Interval around(long member, Kind kind, SplittableRandom random) {
        Interval interval = new Interval(member, member);
        for (int k = random.nextInt(3); k > 0; k--) {
            long other = RandomBits.next(random, kind);
            interval = interval.union(new Interval(other, other));
        }
        return interval;
    }
}
