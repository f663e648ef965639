package dev.culebra.translate;

import static dev.culebra.translate.Oracle.refuses;
import static dev.culebra.translate.Oracle.translate;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.binding.Assumption;
import dev.culebra.binding.BindingCost;
import dev.culebra.binding.CopyLimit;
import dev.culebra.binding.Translation;
import dev.culebra.staging.StagingPlan;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What binding copies is bounded, and is counted. */
class CopyLimitTest {
    private static final String TOO_LARGE = "needs a copy of more than";

    private static Assumption bind(Translation translation, Oracle.Code code, Consumer<Data> setUp, Object[] values) {
        Data data = new Data();
        setUp.accept(data);
        return translation.bind(new Object[] {code, 2, data}, values);
    }

    private static long bytes(Consumer<Data> setUp, Oracle.Code code) {
        Translation translation = translate(code, setUp);
        Object[] values = new Object[translation.paths().size()];
        assertNull(bind(translation, code, setUp, values));
        return BindingCost.of(translation).bytes(values);
    }

    /** Code for the small data turns the large data away, which is then refused. */
    private static void isBounded(Object small, Object large, Oracle.Code code) {
        Translation translation = translate(code, d -> d.extra = small);
        assertNotNull(bind(
                translation,
                code,
                d -> d.extra = large,
                new Object[translation.paths().size()]));
        refuses(d -> d.extra = large, TOO_LARGE, code);
    }

    @Test
    void aLargeCopyIsRefused() {
        boolean[] flags = new boolean[StagingPlan.MAX_BYTES + 1];
        isBounded(new boolean[9], flags, (n, d) -> ((boolean[]) d.extra)[d.ints[n]]);
        boolean[][] nested = new boolean[9][9];
        nested[8] = flags;
        isBounded(new boolean[9][9], nested, (n, d) -> ((boolean[][]) d.extra)[d.ints[n]][0]);
        isBounded("text", "a".repeat(StagingPlan.MAX_BYTES / 2 + 1), (n, d) -> ((String) d.extra).charAt(d.ints[n]));
        refuses(TOO_LARGE, (n, d) -> new boolean[n * CopyLimit.BYTES]);
    }

    @Test
    void copiesAreCounted() {
        assertEquals(0, bytes(d -> {}, (n, d) -> d.flags[n]));
        assertEquals(0, bytes(d -> d.extra = "text", (n, d) -> ((String) d.extra).charAt(n)));
        assertEquals(10, bytes(d -> d.extra = "text", (n, d) -> ((String) d.extra).indexOf("x")));
    }

    @Test
    void bindingMakesNoArrayForTheKernel() {
        Translation translation = translate((n, d) -> d.ints[n] > 0 ? null : new int[n * 1_000_000], d -> {});
        assertTrue(BindingCost.of(translation).isFixed());
        for (Translation.Slot slot : translation.slots()) {
            assertTrue(slot.path() == null || slot.path().toString().contains("ints"), slot.toString());
        }
    }
}
