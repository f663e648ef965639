package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.culebra.binding.DueClass;
import dev.culebra.range.RangeLoops;
import java.io.Serializable;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Which class a call is certain to initialise before it has had any effect. */
class DryRunTest {
    private static final Translator TRANSLATOR = new Translator(null, object -> null);
    private static final int[] LIMITS = {3};

    private static int counter;
    private static boolean wasInitialised;

    static final class Lazy {
        static final double[] TABLE = {1, 2};

        static {
            wasInitialised = true;
        }

        static double plain(double x) {
            return x * TABLE[0];
        }

        static double smooth(double x) {
            return helper(x) * TABLE[1];
        }

        private static double helper(double x) {
            return Math.exp(x);
        }
    }

    interface Task extends Runnable, Serializable {}

    interface Term extends IntToDoubleFunction, Serializable {}

    private static DueClass due(Task task) {
        return TRANSLATOR.classDueFirst(Runnable.class.getMethods()[0], task);
    }

    private static DueClass dueInSum(int from, int to, Term term) throws NoSuchMethodException {
        return TRANSLATOR.classDueFirst(
                RangeLoops.class.getMethod("sumDouble", int.class, int.class, double.class, IntToDoubleFunction.class),
                from,
                to,
                0.0,
                term);
    }

    @AfterAll
    static void nothingRan() {
        assertFalse(wasInitialised);
        assertEquals(0, counter);
    }

    @Test
    void aUseBeforeTheFirstStoreIsDue() {
        double[] x = {1, 2};
        double[] out = new double[2];
        assertEquals(new DueClass(Lazy.class, false, true, true), due(() -> {
            for (int i = 0; i < x.length; i++) out[i] = Lazy.smooth(x[i]);
        }));
        assertEquals(new DueClass(Lazy.class, false, false, false), due(() -> out[0] = Lazy.plain(x.length)));
    }

    @Test
    void aStoreIntoANewArrayIsNoEffect() {
        int length = LIMITS[0] << 20;
        assertEquals(new DueClass(Lazy.class, false, false, false), due(() -> {
            double[] made = new double[length];
            made[1] = 2;
            made[0] = Lazy.plain(made[1]);
        }));
    }

    @Test
    void aRangeIsFollowedFromItsFirstIndex() throws NoSuchMethodException {
        double[] x = {1, 2, -3, 4};
        Term term = i -> x[i] < 0 ? Lazy.plain(x[i]) : x[i];
        assertEquals(new DueClass(Lazy.class, false, true, false), dueInSum(0, 4, term));
        assertNull(dueInSum(3, 4, term));
        assertNull(dueInSum(0, 2, term));
    }

    @Test
    void aBranchOnMathIsFollowed() throws NoSuchMethodException {
        double[] x = {-1, 1};
        Term term = i -> Math.exp(x[i]) > 1 ? Lazy.TABLE[0] : 0;
        assertEquals(new DueClass(Lazy.class, false, true, true), dueInSum(0, 2, term));
        assertNull(dueInSum(0, 1, term));
    }

    @Test
    void whatWasReadOfSharedStateIsTold() {
        assertEquals(new DueClass(Lazy.class, true, false, false), due(() -> Lazy.plain(counter)));
        assertEquals(new DueClass(Lazy.class, true, false, false), due(() -> Lazy.plain(LIMITS[0])));
        assertEquals(new DueClass(Lazy.class, true, false, false), due(() -> {
            int[] copy = LIMITS.clone();
            Lazy.plain(Lazy.TABLE[0] + copy[0]);
        }));
    }

    @Test
    void anEffectOrAThrowOrAHandlerComesFirst() {
        double[] out = new double[1];
        assertNull(due(() -> Lazy.plain(out[0] = 1)));
        assertNull(due(() -> Lazy.plain(counter++)));
        assertNull(due(() -> Lazy.plain(out[1])));
        assertNull(due(() -> Lazy.plain(1 / (out.length - 1))));
        assertNull(due(() -> {
            try {
                Lazy.plain(1);
            } catch (LinkageError failed) {
                counter++;
            }
        }));
        assertEquals(0, out[0]);
    }

    @Test
    void aLongWayIsNotFollowed() throws NoSuchMethodException {
        assertNull(dueInSum(0, Integer.MAX_VALUE, i -> i == Integer.MAX_VALUE - 1 ? Lazy.plain(i) : 0));
    }
}

