/* The loops of TextbookNests over flat arrays. As in NestJobs, each starts by resetting what it changes. */
#include <math.h>
#include <string.h>
#define STEPS 20
#define WINDOW 7
#define FOR(i, from, to) for (int i = from; i < to; i++)
#define MATRICES int n, double (*restrict a)[n], double (*restrict b)[n], double (*restrict c)[n]
#define VECTORS int n, double (*restrict a)[n], double *restrict x, double *restrict y
#define COPY(to, from) memcpy(to, from, sizeof(double) * n * n)

void product(MATRICES) {
    FOR(i, 0, n) FOR(j, 0, n) {
        double sum = 0;
        FOR(k, 0, n) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
    }
}

void scaled_product(MATRICES) {
    COPY(c, a);
    FOR(i, 0, n) {
        FOR(j, 0, n) c[i][j] *= 0.5;
        FOR(k, 0, n) FOR(j, 0, n) c[i][j] += 1.5 * a[i][k] * b[k][j];
    }
}

void gram(MATRICES) {
    COPY(c, a);
    FOR(i, 0, n) FOR(j, 0, i + 1) FOR(k, 0, n) c[i][j] += a[i][k] * a[j][k];
}

void triangular_product(MATRICES) {
    COPY(c, a);
    FOR(i, 0, n) FOR(j, 0, n) FOR(k, i + 1, n) c[i][j] += a[i][k] * c[k][j];
}

void matrix_vector(VECTORS) {
    memset(y, 0, sizeof(double) * n);
    FOR(i, 0, n) {
        double sum = 0;
        FOR(j, 0, n) sum += a[i][j] * x[j];
        y[i] = sum;
    }
}

void doolittle(MATRICES) {
    COPY(c, a);
    FOR(i, 0, n) {
        FOR(j, 0, i) {
            FOR(k, 0, j) c[i][j] -= c[i][k] * c[k][j];
            c[i][j] /= c[j][j];
        }
        FOR(j, i, n) FOR(k, 0, i) c[i][j] -= c[i][k] * c[k][j];
    }
}

void cholesky(MATRICES) {
    COPY(c, a);
    FOR(i, 0, n) FOR(j, 0, i + 1) {
        double sum = a[i][j];
        FOR(k, 0, j) sum -= c[i][k] * c[j][k];
        c[i][j] = i == j ? sqrt(sum) : sum / c[j][j];
    }
}

void gram_schmidt(MATRICES) {
    COPY(c, a);
    FOR(k, 0, n) {
        double norm = 0;
        FOR(i, 0, n) norm += c[i][k] * c[i][k];
        norm = sqrt(norm);
        FOR(i, 0, n) c[i][k] /= norm;
        FOR(j, k + 1, n) {
            double dot = 0;
            FOR(i, 0, n) dot += c[i][k] * c[i][j];
            FOR(i, 0, n) c[i][j] -= c[i][k] * dot;
        }
    }
}

void gauss_jordan(MATRICES) {
    COPY(c, a);
    FOR(k, 0, n) {
        double pivot = c[k][k];
        c[k][k] = 1;
        FOR(j, 0, n) c[k][j] /= pivot;
        FOR(i, 0, n) {
            if (i == k) continue;
            double factor = c[i][k];
            c[i][k] = 0;
            FOR(j, 0, n) c[i][j] -= factor * c[k][j];
        }
    }
}

void forward_solve(MATRICES) {
    COPY(c, a);
    FOR(j, 0, n) FOR(i, 0, n) {
        double sum = c[i][j];
        FOR(k, 0, i) sum -= b[i][k] * c[k][j];
        c[i][j] = sum / b[i][i];
    }
}

void jacobi_solve(VECTORS) {
    double next[n];
    memset(y, 0, sizeof(double) * n);
    FOR(step, 0, STEPS) {
        FOR(i, 0, n) {
            double sum = x[i];
            FOR(j, 0, n) if (j != i) sum -= a[i][j] * y[j];
            next[i] = sum / a[i][i];
        }
        FOR(i, 0, n) y[i] = next[i];
    }
}

void heat(MATRICES) {
    COPY(c, a);
    FOR(step, 0, STEPS) {
        FOR(i, 1, n - 1) FOR(j, 1, n - 1) b[i][j] = 0.25 * (c[i - 1][j] + c[i + 1][j] + c[i][j - 1] + c[i][j + 1]);
        FOR(i, 1, n - 1) FOR(j, 1, n - 1) c[i][j] = 0.25 * (b[i - 1][j] + b[i + 1][j] + b[i][j - 1] + b[i][j + 1]);
    }
}

void gauss_seidel(MATRICES) {
    COPY(c, a);
    FOR(step, 0, STEPS) {
        FOR(i, 1, n - 1) FOR(j, 1, n - 1) c[i][j] = 0.25 * (c[i - 1][j] + c[i + 1][j] + c[i][j - 1] + c[i][j + 1]);
    }
}

void convolution(MATRICES) {
    COPY(c, a);
    FOR(y, 0, n - WINDOW + 1) FOR(x, 0, n - WINDOW + 1) {
        double sum = 0;
        FOR(v, 0, WINDOW) FOR(u, 0, WINDOW) sum += a[y + v][x + u] * b[v][u];
        c[y][x] = sum;
    }
}

void floyd_warshall(MATRICES) {
    COPY(c, a);
    FOR(k, 0, n) FOR(i, 0, n) FOR(j, 0, n) if (c[i][k] + c[k][j] < c[i][j]) c[i][j] = c[i][k] + c[k][j];
}

void time_warp(MATRICES) {
    COPY(c, a);
    FOR(i, 1, n) FOR(j, 1, n) {
        double best = c[i - 1][j - 1];
        if (c[i - 1][j] < best) best = c[i - 1][j];
        if (c[i][j - 1] < best) best = c[i][j - 1];
        c[i][j] = a[i][j] + best;
    }
}

void covariance(MATRICES) {
    double mean[n];
    COPY(c, a);
    FOR(j, 0, n) {
        mean[j] = 0;
        FOR(k, 0, n) mean[j] += a[k][j];
        mean[j] /= n;
    }
    FOR(i, 0, n) FOR(j, i, n) {
        double sum = 0;
        FOR(k, 0, n) sum += (a[k][i] - mean[i]) * (a[k][j] - mean[j]);
        c[i][j] = c[j][i] = sum / (n - 1);
    }
}

void distances(MATRICES) {
    COPY(c, a);
    FOR(i, 0, n) FOR(j, 0, n) {
        double sum = 0;
        FOR(k, 0, n) sum += (a[i][k] - b[j][k]) * (a[i][k] - b[j][k]);
        c[i][j] = sqrt(sum);
    }
}

void standardise(MATRICES) {
    COPY(c, a);
    FOR(j, 0, n) {
        double mean = 0, variance = 0;
        FOR(i, 0, n) mean += c[i][j];
        mean /= n;
        FOR(i, 0, n) variance += (c[i][j] - mean) * (c[i][j] - mean);
        double deviation = sqrt(variance / n);
        FOR(i, 0, n) c[i][j] = (c[i][j] - mean) / deviation;
    }
}
