package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Objects;
import java.util.Random;

/** Per row of a float tensor: RMS norm, bias and activation, then a causally masked softmax in place. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public class Softmax implements Workload {
    private static final int ROWS = 48, COLS = 500;

    enum Activation {
        RELU {
            @Override
            float apply(float x) {
                return Math.max(0f, x);
            }
        },
        SILU {
            @Override
            float apply(float x) {
                return x / (1f + (float) Math.exp(-x));
            }
        },
        GELU {
            @Override
            float apply(float x) {
                return 0.5f * x * (1f + (float) Math.tanh(0.7978845608 * (x + 0.044715 * x * x * x)));
            }
        };

        abstract float apply(float x);
    }

    record Tensor(float[] data, int rows, int cols) {
        Tensor(int rows, int cols) {
            this(new float[rows * cols], rows, cols);
        }

        float get(int r, int c) {
            return data[r * cols + Objects.checkIndex(c, cols)];
        }

        void set(int r, int c, float v) {
            data[r * cols + Objects.checkIndex(c, cols)] = v;
        }
    }

    private static final Activation[] HEADS = Activation.values();
    private Tensor input, plainOut, jitOut;
    private short[] gainFp16;
    private float[] bias;
    private float temperature = 0.8f;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        input = new Tensor(ROWS, COLS);
        for (int i = 0; i < ROWS * COLS; i++) input.data()[i] = (float) (3 * r.nextGaussian());
        gainFp16 = new short[COLS];
        bias = new float[COLS];
        for (int c = 0; c < COLS; c++) {
            gainFp16[c] = Float.floatToFloat16(0.5f + r.nextFloat());
            bias[c] = r.nextFloat() - 0.5f;
        }
        plainOut = new Tensor(ROWS, COLS);
        jitOut = new Tensor(ROWS, COLS);
    }

    private float logit(int r, int c, float scale, Activation activation) {
        if (c > COLS - ROWS + r) return Float.NEGATIVE_INFINITY;
        return activation.apply(input.get(r, c) * scale * Float.float16ToFloat(gainFp16[c]) + bias[c]) / temperature;
    }

    @Override
    public Object plain() {
        Tensor out = plainOut;
        for (int r = 0; r < ROWS; r++) {
            Activation activation = HEADS[r % HEADS.length];
            float squares = 0;
            for (int c = 0; c < COLS; c++) squares += input.get(r, c) * input.get(r, c);
            float scale = (float) (1 / Math.sqrt(squares / COLS + 1e-5f));
            float max = Float.NEGATIVE_INFINITY;
            for (int c = 0; c < COLS; c++) {
                out.set(r, c, logit(r, c, scale, activation));
                max = Math.max(max, out.get(r, c));
            }
            float total = 0;
            for (int c = 0; c < COLS; c++) {
                float e = (float) Math.exp(out.get(r, c) - max);
                out.set(r, c, e);
                total += e;
            }
            for (int c = 0; c < COLS; c++) out.set(r, c, out.get(r, c) / total);
        }
        return out.data();
    }

    @Override
    public Object jitted() {
        Tensor out = jitOut;
        for (int row = 0; row < ROWS; row++) {
            int r = row;
            Activation activation = HEADS[r % HEADS.length]; // one call site, three receiver classes
            float squares = (float) Jit.range(COLS).sumDouble(c -> input.get(r, c) * input.get(r, c));
            float scale = (float) (1 / Math.sqrt(squares / COLS + 1e-5f));
            Jit.range(COLS).forEach(c -> out.set(r, c, logit(r, c, scale, activation)));
            float max = (float) Jit.range(COLS).maxDouble(c -> out.get(r, c));
            float total = (float) Jit.range(COLS).sumDouble(c -> {
                float e = (float) Math.exp(out.get(r, c) - max);
                out.set(r, c, e);
                return e;
            });
            Jit.range(COLS).forEach(c -> out.set(r, c, out.get(r, c) / total));
        }
        return out.data();
    }

    @Override
    public double tolerance() {
        return 1e-5;
    }
}
