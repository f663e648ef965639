package dev.culebra.examples;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.culebra.Jit;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Checks a kernel against plain Java, as a user would. The testing manual shows this class. */
class OwnKernelTest {
    static void clip(float[] samples, int i, float limit) {
        if (Math.abs(samples[i]) > limit) samples[i] = Math.copySign(limit, samples[i]);
    }

    @Provide
    Arbitrary<float[]> signals() {
        return Arbitraries.floats().withStandardSpecialValues().array(float[].class);
    }

    @Property(tries = 300, seed = "1")
    void nativeCodeClipsAsJavaDoes(@ForAll("signals") float[] samples, @ForAll float limit) {
        float[] expected = samples.clone();
        for (int i = 0; i < expected.length; i++) clip(expected, i, limit);

        float[] actual = samples.clone();
        Jit.engine().strict().range(actual.length).forEach(i -> clip(actual, i, limit));

        assertArrayEquals(expected, actual);
    }
}
