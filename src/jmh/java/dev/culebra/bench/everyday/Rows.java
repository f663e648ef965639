package dev.culebra.bench.everyday;

import java.util.Arrays;

/** Matrices and tables as arrays of arrays. */
public final class Rows extends Everyday {
    static double[][] multiply(double[][] a, double[][] b) {
        double[][] c = new double[a.length][b[0].length];
        for (int i = 0; i < a.length; i++)
            for (int j = 0; j < b[0].length; j++) for (int k = 0; k < b.length; k++) c[i][j] += a[i][k] * b[k][j];
        return c;
    }

    static void factor(double[][] a) {
        int n = a.length;
        for (int k = 0; k < n; k++) {
            int pivot = k;
            for (int i = k + 1; i < n; i++) if (Math.abs(a[i][k]) > Math.abs(a[pivot][k])) pivot = i;
            double[] row = a[pivot];
            a[pivot] = a[k];
            a[k] = row;
            for (int i = k + 1; i < n; i++) {
                a[i][k] /= a[k][k];
                for (int j = k + 1; j < n; j++) a[i][j] -= a[i][k] * a[k][j];
            }
        }
    }

    static double distance(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
        return sum;
    }

    static int commonSubsequence(String a, String b) {
        int[][] table = new int[a.length() + 1][b.length() + 1];
        for (int i = 1; i <= a.length(); i++)
            for (int j = 1; j <= b.length(); j++)
                table[i][j] = a.charAt(i - 1) == b.charAt(j - 1)
                        ? table[i - 1][j - 1] + 1
                        : Math.max(table[i - 1][j], table[i][j - 1]);
        return table[a.length()][b.length()];
    }

    public Rows() {
        int n = 200;
        double[][] a = matrix(n, n, 1), b = matrix(n, n, 2), work = new double[n][n];
        add("multiply", () -> answer[0] = multiply(a, b)[7][9]);
        add("pivoted-lu", () -> copy(a, work), () -> work, () -> factor(work));

        double[][] samples = matrix(400, 100, 3), covariance = new double[100][100];
        add("covariance", covariance, () -> {
            for (int p = 0; p < covariance.length; p++)
                for (int q = 0; q <= p; q++) {
                    double sum = 0;
                    for (double[] sample : samples) sum += sample[p] * sample[q];
                    covariance[p][q] = covariance[q][p] = sum / samples.length;
                }
        });

        double[] weights = doubles(400, 0, 1, 4), means = new double[100];
        add("column-means", means, () -> {
            for (int j = 0; j < means.length; j++) {
                for (int i = 0; i < samples.length; i++) means[j] += weights[i] * samples[i][j];
                means[j] /= samples.length;
            }
        });

        double[] x = doubles(n, -1, 1, 5), y = new double[n];
        add("matrix-vector", y, () -> {
            for (int i = 0; i < a.length; i++) for (int j = 0; j < x.length; j++) y[i] += a[i][j] * x[j];
        });

        double[][] points = matrix(10_000, 8, 6), centres = matrix(16, 8, 7);
        int[] label = new int[points.length];
        add("k-means", label, () -> {
            for (int i = 0; i < points.length; i++) {
                double best = Double.MAX_VALUE;
                for (int c = 0; c < centres.length; c++) {
                    double d = distance(points[i], centres[c]);
                    if (d < best) {
                        best = d;
                        label[i] = c;
                    }
                }
            }
        });

        double[][] features = matrix(4000, 32, 8);
        double[] model = doubles(32, -1, 1, 9), target = doubles(4000, 0, 1, 10), gradient = new double[32];
        add("logistic", gradient, () -> {
            for (int i = 0; i < features.length; i++) {
                double z = 0;
                for (int j = 0; j < model.length; j++) z += model[j] * features[i][j];
                double error = 1 / (1 + Math.exp(-z)) - target[i];
                for (int j = 0; j < model.length; j++) gradient[j] += error * features[i][j];
            }
        });

        int[][] roads = new int[n][], shortest = new int[n][n];
        Arrays.setAll(roads, i -> ints(n, 1, 1000, i));
        add("shortest-paths", () -> copy(roads, shortest), () -> shortest, () -> {
            for (int k = 0; k < shortest.length; k++)
                for (int i = 0; i < shortest.length; i++)
                    for (int j = 0; j < shortest.length; j++)
                        if (shortest[i][k] + shortest[k][j] < shortest[i][j])
                            shortest[i][j] = shortest[i][k] + shortest[k][j];
        });

        String text = new String(ints(500, 'a', 'e', 11), 0, 500), other = new String(ints(500, 'a', 'e', 12), 0, 500);
        add("subsequence", () -> answer[0] = commonSubsequence(text, other));

        double[][] spare = new double[n][n];
        add(
                "diffusion",
                () -> {
                    copy(a, work);
                    copy(a, spare);
                },
                () -> work,
                () -> {
                    double[][] now = work, next = spare;
                    for (int step = 0; step < 20; step++) {
                        for (int i = 1; i < now.length - 1; i++)
                            for (int j = 1; j < now[i].length - 1; j++)
                                next[i][j] = now[i][j]
                                        + 0.1
                                                * (now[i - 1][j]
                                                        + now[i + 1][j]
                                                        + now[i][j - 1]
                                                        + now[i][j + 1]
                                                        - 4 * now[i][j]);
                        double[][] swap = now;
                        now = next;
                        next = swap;
                    }
                });
    }
}
