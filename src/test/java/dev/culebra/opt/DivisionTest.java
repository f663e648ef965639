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
import dev.culebra.properties.Choices;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class DivisionTest {
    private record Divisions(Kind kind, Interval range, long divisor) {}

    @Provide
    Arbitrary<Divisions> divisions() {
        return Choices.arbitrary(random -> {
                    Kind kind = random.oneOf(Kind.I32, Kind.I64);
                    long divisor = random.nextBoolean() ? RandomBits.next(random, kind) : random.nextInt(2, 2000);
                    if (random.nextInt(5) == 0) return new Divisions(kind, Interval.all(kind), divisor);
                    long one = random.nextBoolean() ? 0 : RandomBits.next(random, kind);
                    long other = random.nextBoolean()
                            ? kind.max() >> random.nextInt(kind.bits)
                            : RandomBits.next(random, kind);
                    return new Divisions(kind, new Interval(Math.min(one, other), Math.max(one, other)), divisor);
                })
                .filter(divisions -> divisions.divisor < -1 || divisions.divisor > 1);
    }

    /** A wrong multiplier shows first at the multiples of the divisor that are nearest the ends of the range. */
    @Property(tries = 2000, seed = "1")
    void agreesWithJavaAtTheEndsOfEveryRange(@ForAll("divisions") Divisions divisions) {
        Interval range = divisions.range;
        long divisor = divisions.divisor;
        Interpreter quotient = compile(divisions.kind, range, divisor, true);
        Interpreter remainder = compile(divisions.kind, range, divisor, false);
        for (long end : new long[] {range.low(), range.high(), 0}) {
            for (long near : new long[] {end, end - end % divisor}) {
                for (long x : new long[] {near - 1, near, near + 1}) {
                    if (x < range.low() || x > range.high()) continue;
                    assertEquals(x / divisor, quotient.call(x), "the quotient of " + x);
                    assertEquals(x % divisor, remainder.call(x), "the remainder of " + x);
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
