package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.binding.Exit;
import dev.culebra.classfile.Initialisers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

/** Translation initialises no class. */
class InitialisersTest {
    private static final List<String> EVENTS = new ArrayList<>();
    private static final List<String> EVENTS_OF_OTHERS = new ArrayList<>();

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

    interface Rates {
        int rate();
    }

    static final class ConfiguredRates implements Rates {
        static int configured;

        @Override
        public int rate() {
            return configured;
        }
    }

    static final class Holder {
        static final Rates SOURCE = new ConfiguredRates();
        static final int RATE = SOURCE.rate();
    }

    @Test
    void oneOnAPathThatNeverRanAfterAStoreSeesWhatWasSetSince() {
        int[] out = new int[1];
        IntUnaryOperator f = Jit.engine().isa(Isa.INTERPRETER).wrap(x -> ++out[0] * (x > 0 ? Holder.RATE : 0));
        assertEquals(0, f.applyAsInt(0));
        ConfiguredRates.configured = 5;
        assertEquals(10, f.applyAsInt(1));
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
    void evenATableWaitsForItsFirstUse() {
        Oracle.Code code = (n, d) -> n > 0 ? Squares.TABLE[n] : 0;
        assertEquals(List.of(Squares.class), awaitedBy(code));
        assertFalse(Initialisers.isReady(Squares.class));
        assertEquals(4, Squares.TABLE[2]);
        assertTrue(Initialisers.isReady(Squares.class));
        assertEquals(int[].class, Oracle.translate(code, d -> {}).slots().get(0).type());
    }

    private static List<Class<?>> awaitedBy(Oracle.Code code) {
        List<Class<?>> awaited = new ArrayList<>();
        for (Exit exit : Oracle.translate(code, d -> {}).exits()) {
            if (exit instanceof Exit.Redo redo && redo.cause() != null)
                awaited.add(redo.cause().awaited());
        }
        return awaited;
    }

    static class Base {
        static {
            EVENTS_OF_OTHERS.add("Base");
        }
    }

    static final class Derived extends Base {
        static int one() {
            return 1;
        }
    }

    interface WithDefault {
        boolean IS_NOTED = EVENTS_OF_OTHERS.add("WithDefault");

        int get();

        default int twice() {
            return 2 * get();
        }
    }

    enum Named {
        A;

        static {
            EVENTS_OF_OTHERS.add("Named");
        }
    }

    @Test
    void everyKindOfUseWaits() {
        assertEquals(List.of(Derived.class), awaitedBy((n, d) -> n > 0 ? Derived.one() : 0));
        assertEquals(List.of(WithDefault.class), awaitedBy((n, d) -> n > 0 ? ((WithDefault) () -> n).twice() : 0));
        assertEquals(
                List.of(Named.class),
                awaitedBy((n, d) -> n > 0 ? Enum.valueOf(Named.class, "A").ordinal() : 0));
        assertEquals(List.of(), EVENTS_OF_OTHERS);

        assertFalse(Initialisers.isReady(Derived.class));
        assertEquals(1, Derived.one());
        assertEquals(List.of("Base"), EVENTS_OF_OTHERS);
        assertEquals(List.of(), awaitedBy((n, d) -> n > 0 ? Derived.one() : 0));
    }

    enum Colour {
        RED,
        GREEN
    }

    @Test
    void aSwitchOnAnEnumNeedsNoInitialiser() {
        Colour colour = Colour.GREEN;
        int[] out = new int[1];
        Oracle.Code code = (n, d) -> {
            out[0] = n;
            return Switcher.numberOf(colour);
        };
        assertEquals(List.of(), awaitedBy(code));
        Oracle.agrees(code);
    }

    private static final class Switcher {
        static int numberOf(Colour colour) {
            return switch (colour) {
                case RED -> 3;
                case GREEN -> 5;
            };
        }
    }

    private static final CountDownLatch HAS_BEGUN = new CountDownLatch(1);
    private static final Semaphore MAY_END = new Semaphore(0);

    static final class Slow {
        static int value = 1;

        static {
            HAS_BEGUN.countDown();
            MAY_END.acquireUninterruptibly();
            value = 2;
        }
    }

    @Test
    void oneThatAnotherThreadIsRunningIsAwaited() throws InterruptedException {
        Thread other = Thread.ofPlatform().daemon().start(() -> Initialisers.initialise(Slow.class));
        HAS_BEGUN.await();
        Oracle.Code code = (n, d) -> n > 0 ? Slow.value : 0;
        assertEquals(List.of(Slow.class), awaitedBy(code));
        MAY_END.release();
        other.join();
        assertEquals(List.of(), awaitedBy(code));
    }

    private static final IntUnaryOperator READS_DOOMED =
            Jit.engine().isa(Isa.INTERPRETER).wrap(x -> x + Doomed.value);

    static final class Doomed {
        static int value = 1;

        static {
            if (READS_DOOMED.applyAsInt(1) == 2) throw new IllegalStateException();
        }
    }

    @Test
    void codeThatWasCompiledInsideOneThatThenFailedThrowsAsJavaDoes() {
        assertThrows(ExceptionInInitializerError.class, () -> Doomed.value++);
        assertThrows(NoClassDefFoundError.class, () -> READS_DOOMED.applyAsInt(1));
    }

    @Test
    void aFinalFieldThatIsNotYetAssignedIsNoConstant() {
        assertEquals(1, SelfUsing.EARLY);
        assertEquals(41, SelfUsing.KERNEL.applyAsInt(1));
    }
}
