package dev.culebra.analysis;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.RandomBits;
import dev.culebra.properties.Choices;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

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

    private record Operation(Op op, Kind kind, long x, Interval xs, long y, Interval ys) {}

    /** A try takes far longer than an operation does, so it has many. */
    @Provide
    Arbitrary<List<Operation>> operations() {
        return Choices.arbitrary(random -> {
            List<Operation> operations = new ArrayList<>();
            for (int k = 0; k < 200; k++) random.removable(() -> operations.add(operation(random)));
            return operations;
        });
    }

    @Property(tries = 1000, seed = "1")
    void everyResultLiesInItsInterval(@ForAll("operations") List<Operation> operations) {
        for (Operation each : operations) {
            if (each.y == 0 && (each.op == Op.DIV || each.op == Op.REM)) continue;
            Interval results = Interval.apply(each.op, each.kind, each.xs, each.ys);
            long result = Evaluator.evaluate(each.op, each.kind, each.kind, each.x, each.y, each.y);
            assertTrue(
                    new Interval(result, result).isWithin(results) && results.isWithin(Interval.all(each.kind)),
                    () -> each + " is not in " + results);
        }
    }

    private static Operation operation(Choices random) {
        Kind kind = random.oneOf(Kind.I32, Kind.I64);
        Op op = OPS.get(random.nextInt(OPS.size()));
        long x = RandomBits.next(random, kind);
        long y = RandomBits.next(random, kind);
        return new Operation(op, kind, x, around(x, kind, random), y, around(y, kind, random));
    }

    private static Interval around(long member, Kind kind, Choices random) {
        Interval interval = new Interval(member, member);
        for (int k = random.nextInt(3); k > 0; k--) {
            long other = RandomBits.next(random, kind);
            interval = interval.union(new Interval(other, other));
        }
        return interval;
    }
}
