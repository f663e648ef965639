package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Contender.VECTOR_API;
import static dev.culebra.bench.Data.N;

import dev.culebra.Jit;

/** Loops that spend their time in Math functions, whose last bits may differ between libraries. */
public final class MathKernels {
    private MathKernels() {}

    static Job blackScholes() {
        Data data = new Data();
        double[] spot = data.doubles(80, 120), strike = data.doubles(80, 120), years = data.doubles(0.5, 3);
        double[] scratch = new double[N], out = new double[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = call(spot[i], strike[i], years[i]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = call(spot[i], strike[i], years[i]));
                    return out;
                })
                .way(VECTOR_API, () -> {
                    VectorApi.blackScholes(spot, strike, years, scratch, out);
                    return out;
                })
                .peers("black_scholes", N, spot, strike, years, out)
                .within(1e-11);
    }

    /** The price of a European call option. Public, since {@link FreshLambda} calls it from other class loaders. */
    public static double call(double spot, double strike, double years) {
        double spread = 0.3 * Math.sqrt(years);
        double d = (Math.log(spot / strike) + 0.065 * years) / spread;
        return spot * normal(d) - strike * Math.exp(-0.02 * years) * normal(d - spread);
    }

    /** The normal distribution function, by Abramowitz and Stegun 26.2.17. */
    private static double normal(double d) {
        double k = 1 / (1 + 0.2316419 * Math.abs(d));
        double tail = 0.3989422804014327
                * Math.exp(-0.5 * d * d)
                * k
                * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
        return d > 0 ? 1 - tail : tail;
    }

    static Job haversine() {
        Data data = new Data();
        double[] lat = data.doubles(-1.2, 1.2), lon = data.doubles(-2, 2), out = new double[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = distance(lat[i], lon[i]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = distance(lat[i], lon[i]));
                    return out;
                })
                .way(VECTOR_API, () -> {
                    VectorApi.haversine(lat, lon, out);
                    return out;
                })
                .peers("haversine", N, lat, lon, out)
                .within(1e-11);
    }

    private static double distance(double lat, double lon) {
        double p = Math.sin((lat - 0.157) / 2), q = Math.sin((lon + 0.388) / 2);
        return 12_742 * Math.asin(Math.sqrt(p * p + 0.9877 * Math.cos(lat) * q * q));
    }

    static Job softplus() {
        double[] x = new Data().doubles(-6, 6), out = new double[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = Math.log(1 + Math.exp(x[i]));
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = Math.log(1 + Math.exp(x[i])));
                    return out;
                })
                .way(VECTOR_API, () -> {
                    VectorApi.softplus(x, out);
                    return out;
                })
                .peers("softplus", N, x, out)
                .within(1e-11);
    }
}
