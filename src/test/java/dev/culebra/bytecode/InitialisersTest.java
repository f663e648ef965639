package dev.culebra.bytecode;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Isa;
import dev.culebra.Jit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Translation initialises no class in a way that could be noticed. */
class InitialisersTest {
    private static final List<String> EVENTS = new ArrayList<>();

    static final class Noisy {
        static final int VALUE = Integer.parseInt("5");

        static {
            EVENTS.add("Noisy");
        }
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("five");
    }

    static final class Squares {
        static final int[] TABLE = new int[10];

        static {
            for (int k = 0; k < TABLE.length; k++) TABLE[k] = k * k;
        }
    }

    static final class SelfUsing {
        static final IntUnaryOperator KERNEL =
                Jit.engine().strict().isa(Isa.INTERPRETER).wrap(x -> x + SelfUsing.LATE);
        static final int EARLY = KERNEL.applyAsInt(1);
        static final int LATE = Integer.parseInt("40");
    }

    static final class Settings {
        static int scale = 1;
    }

    static final class Scaled {
        static final int VALUE = Settings.scale;
    }

    static final class Filled {
        static final int[] TABLE = new int[1];

        static {
            Arrays.setAll(TABLE, k -> Settings.scale);
        }
    }

    enum Registry {
        ONLY;

        @SuppressWarnings("ImmutableEnumChecker")
        int count;
    }

    static final class Registered {
        static final int ID = ++Registry.ONLY.count;
    }

    static final class Configured {
        static final int VALUE = Integer.getInteger("culebra.test.configured", 1);
    }

    static final class Overrun {
        static final int[] TABLE = new int[2];

        static {
            for (int k = 0; k <= TABLE.length; k++) TABLE[k] = k;
        }
    }

    @Test
    void oneThatReadsAnotherClassSeesWhatWasSetSinceTheCompile() {
        int[] out = new int[1];
        IntUnaryOperator plain = Jit.engine().isa(Isa.INTERPRETER).wrap(x -> x > 0 ? Scaled.VALUE : 0);
        IntUnaryOperator throughLambda =
                Jit.engine().isa(Isa.INTERPRETER).wrap(x -> ++out[0] * (x > 0 ? Filled.TABLE[0] : 0));
        assertEquals(0, plain.applyAsInt(0) + throughLambda.applyAsInt(0));
        Settings.scale = 9;
        assertEquals(9, plain.applyAsInt(1));
        assertEquals(18, throughLambda.applyAsInt(1));
    }

    @Test
    void oneThatChangesAnEnumConstantWaitsForItsFirstUse() {
        IntUnaryOperator f = Jit.engine().isa(Isa.INTERPRETER).wrap(x -> x > 0 ? Registered.ID : 0);
        assertEquals(0, f.applyAsInt(0));
        assertEquals(0, Registry.ONLY.count);
        assertEquals(1, f.applyAsInt(1));
    }

    @Test
    void oneThatReadsAPropertyWaitsEvenAfterAStore() {
        int[] out = new int[1];
        IntUnaryOperator f = Jit.engine().isa(Isa.INTERPRETER).wrap(x -> ++out[0] * (x > 0 ? Configured.VALUE : 0));
        assertEquals(0, f.applyAsInt(0));
        System.setProperty("culebra.test.configured", "7");
        assertEquals(14, f.applyAsInt(1));
    }

    @Test
    void oneThatWasRunEarlyAndFailedThrowsItsErrorOnce() {
        int[] out = new int[1];
        IntUnaryOperator f =
                Jit.engine().strict().isa(Isa.INTERPRETER).wrap(x -> ++out[0] + (x > 0 ? Overrun.TABLE[0] : 0));
        assertEquals(1, f.applyAsInt(0));
        Error first = assertThrows(ExceptionInInitializerError.class, () -> f.applyAsInt(1));
        assertEquals(ArrayIndexOutOfBoundsException.class, first.getCause().getClass());
        assertThrows(NoClassDefFoundError.class, () -> f.applyAsInt(1));
        assertEquals(3, out[0]);
    }

    @Test
    void anInitialiserWithEffectsRunsWhenJavaWouldRunIt() {
        IntUnaryOperator f = Jit.engine().strict().isa(Isa.INTERPRETER).wrap(x -> x > 0 ? Noisy.VALUE : x);
        assertEquals(-1, f.applyAsInt(-1));
        assertEquals(List.of(), EVENTS);
        assertEquals(5, f.applyAsInt(1));
        assertEquals(List.of("Noisy"), EVENTS);
        assertTrue(Oracle.agrees((n, d) -> n > 0 ? Noisy.VALUE : n).exits().isEmpty());
    }

    @Test
    void oneThatFailsDoesSoAtTheFirstUse() {
        IntUnaryOperator f = Jit.engine().strict().isa(Isa.INTERPRETER).wrap(x -> x > 0 ? Broken.VALUE : x);
        assertEquals(-1, f.applyAsInt(-1));
        assertThrows(ExceptionInInitializerError.class, () -> f.applyAsInt(1));
    }

    @Test
    void aTableIsBuiltAtOnce() {
        Translation translation = Oracle.translate((n, d) -> n > 0 ? Squares.TABLE[n] : 0, d -> {});
        assertEquals(int[].class, translation.slots().get(0).type());
    }

    @Test
    void aFinalFieldThatIsNotYetAssignedIsNoConstant() {
        assertEquals(1, SelfUsing.EARLY);
        assertEquals(41, SelfUsing.KERNEL.applyAsInt(1));
    }
}
