package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Random;

/** Explicit heat equation on double[][] with pinned cells, swapped buffers and a convergence test. */
public class HeatStencil implements Workload {
    private static final int ROWS = 130, COLS = 203, MAX_STEPS = 12;
    private static final double TOLERANCE = 1e-9;

    private double[][] initial, diffusivity, current, next;
    private boolean[][] pinned;
    private double dt = 0.002, dx = 0.1;
    private double[] plainOut, jitOut;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        initial = new double[ROWS][COLS];
        diffusivity = new double[ROWS][COLS];
        pinned = new boolean[ROWS][COLS];
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLS; j++) {
                initial[i][j] = 280 + 40 * r.nextDouble();
                diffusivity[i][j] = 0.5 + 0.5 * r.nextDouble();
                pinned[i][j] = r.nextInt(50) == 0;
            }
        current = new double[ROWS][COLS];
        next = new double[ROWS][COLS];
        plainOut = new double[ROWS * COLS + 1];
        jitOut = new double[ROWS * COLS + 1];
    }

    private void reset() {
        if (dt / (dx * dx) > 0.25) throw new IllegalStateException("unstable time step " + dt);
        for (int i = 0; i < ROWS; i++) {
            System.arraycopy(initial[i], 0, current[i], 0, COLS);
            System.arraycopy(initial[i], 0, next[i], 0, COLS);
        }
    }

    private double laplacian(double[][] u, int i, int j) {
        return (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]) / (dx * dx);
    }

    private void update(int i, int j) {
        if (pinned[i][j]) return;
        next[i][j] = current[i][j] + dt * diffusivity[i][j] * laplacian(current, i, j);
    }

    private void swap() {
        double[][] t = current;
        current = next;
        next = t;
    }

    private double[] flatten(double[] out, double residual) {
        for (int i = 0; i < ROWS; i++) System.arraycopy(current[i], 0, out, i * COLS, COLS);
        out[ROWS * COLS] = residual;
        return out;
    }

    @Override
    public Object plain() {
        reset();
        double residual = Double.POSITIVE_INFINITY;
        for (int step = 0; step < MAX_STEPS && residual > TOLERANCE; step++) {
            residual = 0;
            for (int i = 1; i < ROWS - 1; i++)
                for (int j = 1; j < COLS - 1; j++) {
                    update(i, j);
                    residual = Math.max(residual, Math.abs(next[i][j] - current[i][j]));
                }
            swap();
        }
        return flatten(plainOut, residual);
    }

    @Override
    public Object jitted() {
        reset();
        double residual = Double.POSITIVE_INFINITY;
        for (int step = 0; step < MAX_STEPS && residual > TOLERANCE; step++) {
            residual = 0;
            for (int i = 1; i < ROWS - 1; i++) {
                int row = i;
                residual = Math.max(residual, Jit.range(1, COLS - 1).maxDouble(j -> {
                    update(row, j);
                    return Math.abs(next[row][j] - current[row][j]);
                }));
            }
            swap();
        }
        return flatten(jitOut, residual);
    }
}
