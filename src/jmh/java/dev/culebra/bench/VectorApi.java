package dev.culebra.bench;

import static jdk.incubator.vector.VectorOperators.ASIN;
import static jdk.incubator.vector.VectorOperators.COS;
import static jdk.incubator.vector.VectorOperators.EXP;
import static jdk.incubator.vector.VectorOperators.GT;
import static jdk.incubator.vector.VectorOperators.LOG;
import static jdk.incubator.vector.VectorOperators.SIN;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The math kernels in the JDK's incubating Vector API, which calls Intel's SVML. Lengths are whole vectors. */
final class VectorApi {
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;

    private VectorApi() {}

    /** In three passes with no helper that takes a vector, or C2 stops inlining and boxes them. */
    static void blackScholes(double[] spot, double[] strike, double[] years, double[] scratch, double[] out) {
        for (int i = 0; i < out.length; i += SPECIES.length()) {
            DoubleVector t = DoubleVector.fromArray(SPECIES, years, i),
                    spread = t.sqrt().mul(0.3);
            DoubleVector d = DoubleVector.fromArray(SPECIES, spot, i)
                    .div(DoubleVector.fromArray(SPECIES, strike, i))
                    .lanewise(LOG)
                    .add(t.mul(0.065))
                    .div(spread);
            d.intoArray(out, i);
            d.sub(spread).intoArray(scratch, i);
        }
        normal(out);
        normal(scratch);
        for (int i = 0; i < out.length; i += SPECIES.length()) {
            DoubleVector discount =
                    DoubleVector.fromArray(SPECIES, years, i).mul(-0.02).lanewise(EXP);
            DoubleVector.fromArray(SPECIES, spot, i)
                    .mul(DoubleVector.fromArray(SPECIES, out, i))
                    .sub(DoubleVector.fromArray(SPECIES, strike, i)
                            .mul(discount)
                            .mul(DoubleVector.fromArray(SPECIES, scratch, i)))
                    .intoArray(out, i);
        }
    }

    private static void normal(double[] values) {
        for (int i = 0; i < values.length; i += SPECIES.length()) {
            DoubleVector d = DoubleVector.fromArray(SPECIES, values, i), one = DoubleVector.broadcast(SPECIES, 1);
            DoubleVector k = one.div(d.abs().mul(0.2316419).add(1));
            DoubleVector tail = d.mul(d)
                    .mul(-0.5)
                    .lanewise(EXP)
                    .mul(0.3989422804014327)
                    .mul(k)
                    .mul(k.mul(1.330274429)
                            .add(-1.821255978)
                            .mul(k)
                            .add(1.781477937)
                            .mul(k)
                            .add(-0.356563782)
                            .mul(k)
                            .add(0.31938153));
            tail.blend(one.sub(tail), d.compare(GT, 0)).intoArray(values, i);
        }
    }

    static void haversine(double[] lat, double[] lon, double[] out) {
        for (int i = 0; i < out.length; i += SPECIES.length()) {
            DoubleVector l = DoubleVector.fromArray(SPECIES, lat, i),
                    p = l.sub(0.157).mul(0.5).lanewise(SIN);
            DoubleVector q =
                    DoubleVector.fromArray(SPECIES, lon, i).add(0.388).mul(0.5).lanewise(SIN);
            p.mul(p)
                    .add(l.lanewise(COS).mul(0.9877).mul(q).mul(q))
                    .sqrt()
                    .lanewise(ASIN)
                    .mul(12_742)
                    .intoArray(out, i);
        }
    }

    static void softplus(double[] x, double[] out) {
        for (int i = 0; i < out.length; i += SPECIES.length()) {
            DoubleVector.fromArray(SPECIES, x, i)
                    .lanewise(EXP)
                    .add(1)
                    .lanewise(LOG)
                    .intoArray(out, i);
        }
    }
}
