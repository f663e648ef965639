package dev.culebra.translate;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.binding.AccessPath;
import dev.culebra.binding.Translation;
import java.lang.reflect.Field;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.junit.jupiter.api.Test;

/** A final instance field is a constant only where nothing can change it, or under {@code Jit.constant}. */
class FinalFieldsTest {
    private static final Engine STRICT = Jit.engine().strict().isa(Isa.INTERPRETER);

    static final class Config {
        final double rate;

        Config(double rate) {
            this.rate = rate;
        }
    }

    record Point(int x) {}

    private static final Config CHANGED = new Config(2);
    private static final Config HINTED = new Config(2);
    private static final Point POINT = new Point(7);

    enum Window {
        RAMP(0.5);

        final double slope;
        final double norm;

        Window(double slope) {
            this.slope = slope;
            norm = total();
        }

        double total() {
            return STRICT.range(10).sumDouble(i -> norm == 0 ? slope * i : slope * i / norm);
        }
    }

    @Test
    void aChangeByReflectionIsSeen() throws ReflectiveOperationException {
        DoubleSupplier rate = STRICT.wrap(() -> CHANGED.rate);
        assertEquals(2, rate.getAsDouble());
        Field field = Config.class.getDeclaredField("rate");
        field.setAccessible(true);
        field.set(CHANGED, 3.0);
        assertEquals(3, rate.getAsDouble());
    }

    @Test
    void anEnumsConstructorMayRunAKernelBeforeItAssignsAField() {
        assertEquals(22.5, Window.RAMP.norm);
        assertEquals(1, Window.RAMP.total(), 1e-12);
    }

    @Test
    void aRecordsFieldAndAHintedOneAreConstants() {
        Translation translation = Oracle.agrees((n, d) -> POINT.x() + Jit.constant(HINTED).rate);
        for (AccessPath input : translation.inputs())
            assertEquals(List.of(), List.of(input.operands), input.toString());
    }
}
