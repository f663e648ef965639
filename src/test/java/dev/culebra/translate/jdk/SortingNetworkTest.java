package dev.culebra.translate.jdk;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Function;
import dev.culebra.ir.Type;
import java.util.List;
import org.junit.jupiter.api.Test;

class SortingNetworkTest {
    /** A network that sorts all zeros and ones sorts anything. */
    @Test
    void sortsEveryInput() {
        Builder b = new Builder(new Function("scratch", List.of(), Type.VOID, false));
        for (int length = 0; length <= 12; length++) {
            for (int bits = 0; bits < 1 << length; bits++) {
                Object[] values = new Object[length];
                for (int k = 0; k < length; k++) values[k] = b.i32(bits >> k & 1);
                SortingNetwork.sort(b, values);
                for (int k = 0; k < length; k++)
                    assertEquals(b.i32(k < length - Integer.bitCount(bits) ? 0 : 1), values[k]);
            }
        }
    }
}
