package dev.culebra.opt;

import static dev.culebra.ir.Op.*;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.interp.Interpreter;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** A loop is unrolled an even number of times, which hides a wrong sign. These chains have any length. */
class ChainRegrouperTest {
    private static final int CHAINS = 500;

    @Test
    void aRegroupedChainHasTheSameValue() {
        int changed = 0;
        for (int seed = 0; seed < CHAINS; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Type type = random.nextBoolean() ? Type.I32 : Type.I64;
            Builder b = new Builder(new Function("difference", List.of(type, type, type), type, false));
            Value start = b.parameters()[0];
            Value chain = start;
            for (int links = random.nextInt(2, 8); links > 0; links--) chain = extend(b, chain, random);
            Value regrouped = ChainRegrouper.regroup(b, chain, start);
            if (regrouped != chain) changed++;
            b.ret(b.op(XOR, chain, regrouped));
            Program program = new Program(List.of(b.finish()), 0);
            assertEquals(0, new Interpreter(program).call(random.longs(3).toArray()), program::toString);
        }
        assertTrue(changed > CHAINS / 2, "only " + changed + " chains were regrouped");
    }

    private static Value extend(Builder b, Value link, SplittableRandom random) {
        Value term = b.parameters()[random.nextInt(1, 3)];
        return switch (random.nextInt(6)) {
            case 0 -> b.op(ADD, link, term);
            case 1 -> b.op(ADD, term, link);
            case 2 -> b.op(SUB, link, term);
            case 3 -> b.op(SUB, term, link);
            case 4 -> b.op(MUL, link, random.nextInt(3, 40));
            default -> b.op(SHL, link, random.nextInt(1, 6));
        };
    }
}
