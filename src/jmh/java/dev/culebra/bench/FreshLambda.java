package dev.culebra.bench;

import dev.culebra.Jit;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The first call of a Black-Scholes kernel. Code is cached by lambda site, so each call defines the kernel's class anew;
 * the plain way does so too, and shows how much of the time is the JVM's.
 */
final class FreshLambda {
    private FreshLambda() {}

    static Job job() {
        double[] spot = new Data(16).doubles(80, 120);
        return new Job()
                .way(Contender.JAVA, () -> copyOf(Plain.class).apply(spot))
                .way(Contender.CULEBRA, () -> copyOf(Compiled.class).apply(spot))
                .within(1e-11);
    }

    public static final class Plain implements Function<double[], double[]> {
        @Override
        public double[] apply(double[] spot) {
            double[] out = new double[spot.length];
            IntStream.range(0, out.length).forEach(i -> out[i] = MathKernels.call(spot[i], 100, spot[i] / 50));
            return out;
        }
    }

    public static final class Compiled implements Function<double[], double[]> {
        @Override
        public double[] apply(double[] spot) {
            double[] out = new double[spot.length];
            Jit.range(out.length).forEach(i -> out[i] = MathKernels.call(spot[i], 100, spot[i] / 50));
            return out;
        }
    }

    @SuppressWarnings("unchecked") // The copy implements what the original does.
    private static Function<double[], double[]> copyOf(Class<? extends Function<double[], double[]>> original) {
        try {
            return (Function<double[], double[]>)
                    new Copier().copy(original).getConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static final class Copier extends ClassLoader {
        Class<?> copy(Class<?> original) throws IOException {
            try (InputStream in = getResourceAsStream(original.getName().replace('.', '/') + ".class")) {
                byte[] bytes = in.readAllBytes();
                return defineClass(original.getName(), bytes, 0, bytes.length);
            }
        }
    }
}
