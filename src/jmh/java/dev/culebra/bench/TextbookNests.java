package dev.culebra.bench;

/** Loop nests over square matrices, as a textbook gives them. src/jmh/c/nests.c has the same loops over flat arrays. */
final class TextbookNests {
    private static final int STEPS = 20;
    private static final int WINDOW = 7;

    private TextbookNests() {}

    static void product(double[][] a, double[][] b, double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
                c[i][j] = sum;
            }
        }
    }

    static void scaledProduct(double[][] a, double[][] b, double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) c[i][j] *= 0.5;
            for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) c[i][j] += 1.5 * a[i][k] * b[k][j];
        }
    }

    static void gram(double[][] a, double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[j][k];
        }
    }

    static void triangularProduct(double[][] a, double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) for (int k = i + 1; k < n; k++) c[i][j] += a[i][k] * c[k][j];
        }
    }

    static void matrixVector(double[][] a, double[] x, double[] y) {
        for (int i = 0; i < y.length; i++) {
            double sum = 0;
            for (int j = 0; j < x.length; j++) sum += a[i][j] * x[j];
            y[i] = sum;
        }
    }

    static void doolittle(double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < i; j++) {
                for (int k = 0; k < j; k++) c[i][j] -= c[i][k] * c[k][j];
                c[i][j] /= c[j][j];
            }
            for (int j = i; j < n; j++) for (int k = 0; k < i; k++) c[i][j] -= c[i][k] * c[k][j];
        }
    }

    static void cholesky(double[][] a, double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j <= i; j++) {
                double sum = a[i][j];
                for (int k = 0; k < j; k++) sum -= c[i][k] * c[j][k];
                c[i][j] = i == j ? Math.sqrt(sum) : sum / c[j][j];
            }
        }
    }

    static void gramSchmidt(double[][] c) {
        int n = c.length;
        for (int k = 0; k < n; k++) {
            double norm = 0;
            for (int i = 0; i < n; i++) norm += c[i][k] * c[i][k];
            norm = Math.sqrt(norm);
            for (int i = 0; i < n; i++) c[i][k] /= norm;
            for (int j = k + 1; j < n; j++) {
                double dot = 0;
                for (int i = 0; i < n; i++) dot += c[i][k] * c[i][j];
                for (int i = 0; i < n; i++) c[i][j] -= c[i][k] * dot;
            }
        }
    }

    static void gaussJordan(double[][] c) {
        int n = c.length;
        for (int k = 0; k < n; k++) {
            double pivot = c[k][k];
            c[k][k] = 1;
            for (int j = 0; j < n; j++) c[k][j] /= pivot;
            for (int i = 0; i < n; i++) {
                if (i == k) continue;
                double factor = c[i][k];
                c[i][k] = 0;
                for (int j = 0; j < n; j++) c[i][j] -= factor * c[k][j];
            }
        }
    }

    /** Solves a lower triangular system for each column of {@code c}. */
    static void forwardSolve(double[][] a, double[][] c) {
        int n = c.length;
        for (int j = 0; j < n; j++) {
            for (int i = 0; i < n; i++) {
                double sum = c[i][j];
                for (int k = 0; k < i; k++) sum -= a[i][k] * c[k][j];
                c[i][j] = sum / a[i][i];
            }
        }
    }

    static void jacobiSolve(double[][] a, double[] x, double[] y) {
        int n = y.length;
        double[] next = new double[n];
        for (int step = 0; step < STEPS; step++) {
            for (int i = 0; i < n; i++) {
                double sum = x[i];
                for (int j = 0; j < n; j++) if (j != i) sum -= a[i][j] * y[j];
                next[i] = sum / a[i][i];
            }
            for (int i = 0; i < n; i++) y[i] = next[i];
        }
    }

    static void heat(double[][] b, double[][] c) {
        int n = c.length;
        for (int step = 0; step < STEPS; step++) {
            for (int i = 1; i < n - 1; i++) {
                for (int j = 1; j < n - 1; j++)
                    b[i][j] = 0.25 * (c[i - 1][j] + c[i + 1][j] + c[i][j - 1] + c[i][j + 1]);
            }
            for (int i = 1; i < n - 1; i++) {
                for (int j = 1; j < n - 1; j++)
                    c[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
            }
        }
    }

    static void gaussSeidel(double[][] c) {
        int n = c.length;
        for (int step = 0; step < STEPS; step++) {
            for (int i = 1; i < n - 1; i++) {
                for (int j = 1; j < n - 1; j++)
                    c[i][j] = 0.25 * (c[i - 1][j] + c[i + 1][j] + c[i][j - 1] + c[i][j + 1]);
            }
        }
    }

    static void convolution(double[][] a, double[][] b, double[][] c) {
        int n = c.length;
        for (int y = 0; y + WINDOW <= n; y++) {
            for (int x = 0; x + WINDOW <= n; x++) {
                double sum = 0;
                for (int v = 0; v < WINDOW; v++) for (int u = 0; u < WINDOW; u++) sum += a[y + v][x + u] * b[v][u];
                c[y][x] = sum;
            }
        }
    }

    static void floydWarshall(double[][] c) {
        int n = c.length;
        for (int k = 0; k < n; k++) {
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < n; j++) if (c[i][k] + c[k][j] < c[i][j]) c[i][j] = c[i][k] + c[k][j];
            }
        }
    }

    /** Fills in the cheapest way to each cell of a grid of costs, by steps to the right, down and between the two. */
    static void timeWarp(double[][] a, double[][] c) {
        int n = c.length;
        for (int i = 1; i < n; i++) {
            for (int j = 1; j < n; j++) {
                double best = c[i - 1][j - 1];
                if (c[i - 1][j] < best) best = c[i - 1][j];
                if (c[i][j - 1] < best) best = c[i][j - 1];
                c[i][j] = a[i][j] + best;
            }
        }
    }

    static void covariance(double[][] a, double[][] c) {
        int n = c.length;
        double[] mean = new double[n];
        for (int j = 0; j < n; j++) {
            for (int k = 0; k < n; k++) mean[j] += a[k][j];
            mean[j] /= n;
        }
        for (int i = 0; i < n; i++) {
            for (int j = i; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++) sum += (a[k][i] - mean[i]) * (a[k][j] - mean[j]);
                c[i][j] = c[j][i] = sum / (n - 1);
            }
        }
    }

    static void distances(double[][] a, double[][] b, double[][] c) {
        int n = c.length;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++) sum += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
                c[i][j] = Math.sqrt(sum);
            }
        }
    }

    static void standardise(double[][] c) {
        int n = c.length;
        for (int j = 0; j < n; j++) {
            double mean = 0, variance = 0;
            for (int i = 0; i < n; i++) mean += c[i][j];
            mean /= n;
            for (int i = 0; i < n; i++) variance += (c[i][j] - mean) * (c[i][j] - mean);
            double deviation = Math.sqrt(variance / n);
            for (int i = 0; i < n; i++) c[i][j] = (c[i][j] - mean) / deviation;
        }
    }
}
