package dev.culebra.translate.jdk;

import static dev.culebra.translate.jdk.Trial.leaving;
import static dev.culebra.translate.jdk.Trial.of;

import java.util.BitSet;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The stand-ins for {@link BitSet}, against the running JDK's own class. */
class BitSetsTest {
    private static final List<Trial> TRIALS = List.of(
            leaving("must grow", s -> {
                for (int x : s.ints) {
                    s.bits.flip(x + 20, 2 * x + 40);
                    if (x > 80) s.bits.clear(s.k + 1, 999);
                    s.note(s.bits.length()
                            + s.bits.nextClearBit(x + 20)
                            + s.bits.nextSetBit(x + 40)
                            + s.bits.cardinality());
                    s.note(s.bits.isEmpty() ? s.bits.size() : s.bits.previousSetBit(9 * x + 179));
                }
                return null;
            }),
            leaving("its own stream", s -> {
                for (int i = 0; i < s.out.length; i++) s.out[i] = i;
                s.bits.stream().forEach(bit -> s.otherBits.clear(s.note(bit) + 1));
                s.bits.stream().forEach(bit -> s.bits.clear(s.note(bit) + 2));
                return null;
            }),
            of(s -> s.bits.stream().peek(s::note).count()
                    + s.otherBits.stream().map(s::note).limit(s.n).sum()),
            of(s -> s.bits.get(s.k) ^ s.otherBits.get(s.n)),
            of(s -> {
                for (int i = 0; i < s.out.length; i++)
                    s.out[i] = s.bits.get(3 * i + s.k) ? 1 : s.otherBits.nextClearBit(61 * i);
                return s.bits.cardinality() + " " + s.bits.length() + " " + s.bits.isEmpty() + " " + s.bits.size();
            }),
            of(s -> {
                for (int bit = s.bits.nextSetBit(s.n); bit >= 0; bit = s.bits.nextSetBit(bit + 1)) s.note(bit);
                for (int x : s.ints) s.note(s.bits.previousSetBit(3 * x + 59));
                return null;
            }),
            of(s -> {
                for (int x : s.ints) if (s.otherBits.get(Math.abs(x) + 1)) s.bits.clear(2 * x + 36);
                s.otherBits.clear(s.k, 3 * s.n);
                if (s.k == 8) s.bits.clear();
                return s.bits.cardinality();
            }),
            leaving("must grow", s -> {
                for (int x : s.ints) {
                    if (x > 50) s.bits.set(3 * x);
                    else if (x > 0) s.otherBits.flip(x);
                    else s.bits.set(-20 * x + s.k, s.bits.get(s.note(-x)));
                }
                s.bits.set(s.k, 5 * s.n);
                return null;
            }),
            leaving("must grow", s -> {
                BitSet composite = new BitSet(20 * s.n);
                for (int p = 2; p * p < 20 * s.n; p = composite.nextClearBit(p + 1)) {
                    for (int multiple = p * p; multiple <= 20 * s.n; multiple += p) composite.set(multiple);
                }
                return List.of(composite, composite.size());
            }));

    @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
    void kernelsDoWhatTheJdkDoes(@ForAll long seed) {
        Trial.checkAll(TRIALS, seed);
    }

    @Example
    void theReportNamesWhatNeedsJava() {
        Trial.checkReasons(TRIALS);
    }

    @Property(tries = 1, seed = "1", shrinking = ShrinkingMode.OFF)
    void javaCanTakeOverAnywhere(@ForAll long salt) {
        Trial.checkWithExits(TRIALS, salt);
    }
}
