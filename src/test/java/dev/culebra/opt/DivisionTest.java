package dev.culebra.opt;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.analysis.Interval;
import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Program;
import dev.culebra.ir.RandomBits;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class DivisionTest {
    private static final int SEEDS = Integer.getInteger("seeds", 400) * 5;

    /** A wrong multiplier shows first at the multiples of the divisor that are nearest the ends of the range. */
    @Test
    void agreesWithJavaAtTheEndsOfEveryRange() {
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < SEEDS; round++) {
            Kind kind = round % 2 == 0 ? Kind.I32 : Kind.I64;
            long divisor = random.nextBoolean() ? random.nextInt(2, 2000) : RandomBits.next(random, kind);
            if (divisor >= -1 && divisor <= 1) continue;
            long one = random.nextBoolean() ? 0 : RandomBits.next(random, kind);
            long other = random.nextBoolean() ? kind.max() >> random.nextInt(kind.bits) : RandomBits.next(random, kind);
            Interval range =
                    round % 5 == 0 ? Interval.all(kind) : new Interval(Math.min(one, other), Math.max(one, other));
            Interpreter quotient = compile(kind, range, divisor, true);
            Interpreter remainder = compile(kind, range, divisor, false);
            for (long end : new long[] {range.low(), range.high(), 0}) {
                for (long near : new long[] {end, end - end % divisor}) {
                    for (long x : new long[] {near - 1, near, near + 1}) {
                        if (x < range.low() || x > range.high()) continue;
                        assertEquals(x / divisor, quotient.call(x), x + " / " + divisor + " in " + range);
                        assertEquals(x % divisor, remainder.call(x), x + " % " + divisor + " in " + range);
                    }
                }
            }
        }
    }

    private static Interpreter compile(Kind kind, Interval range, long divisor, boolean isQuotient) {
        Type type = Type.of(kind, 1);
        Builder b = new Builder(new Function("f", List.of(type), type, true));
        Value x = b.parameters()[0];
        b.ret(isQuotient ? Division.quotient(b, x, range, divisor) : Division.remainder(b, x, range, divisor));
        return new Interpreter(new Program(List.of(b.finish()), 0));
    }
}
