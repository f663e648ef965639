/* The Java kernels for C compilers. Each takes a count, then its arrays; the last is the result. */
#include <math.h>
#include <stdint.h>
#include <string.h>
#define EACH for (int i = 0; i < n; i++)
#define R restrict

void squares(int n, double *R a, double *R b, double *R out) { EACH out[i] = a[i] * a[i] - b[i] * b[i]; }

void blur(int n, float *R in, float *R out) {
    float *p = in + 129;
    EACH out[i] = 0.5f * p[i] + 0.125f * (p[i - 1] + p[i + 1] + p[i - 128] + p[i + 128]);
}

void hash(int n, uint64_t *R keys, uint64_t *R out) {
    EACH {
        uint64_t z = keys[i];
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
        z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
        out[i] = z ^ (z >> 31);
    }
}

void dot(int n, double *R a, double *R b, double *R out) { double s = 0; EACH s += a[i] * b[i]; *out = s; }

void brackets(int n, double *R income, double *R out) {
    EACH {
        double x = income[i];
        out[i] = x < 20000 ? 0 : x < 60000 ? (x - 20000) * 0.2
               : x < 140000 ? 8000 + (x - 60000) * 0.4 : 40000 + (x - 140000) * 0.45;
    }
}

void filter(int n, double *R price, int *R quantity, int *R out) {
    int hits = 0;
    EACH hits += (price[i] > 30) & (price[i] < 80) & (quantity[i] < 24);
    *out = hits;
}

void gamma_table(int n, int *R pixels, int *R table, int *R out) {
    EACH { int p = pixels[i]; out[i] = table[(299 * (p >> 16 & 255) + 587 * (p >> 8 & 255) + 114 * (p & 255)) / 1000]; }
}

/* Fused arithmetic would change the counts near the set's edge. */
#ifndef __clang__
__attribute__((optimize("no-fast-math", "fp-contract=off")))
#endif
void mandelbrot(int n, int *R out) {
    EACH {
        float cx = (i & 127) * (3.f / 128) - 2, cy = (i >> 7) * (2.f / 128) - 1, x = 0, y = 0;
        int steps = 0;
        while (steps < 256 && x * x + y * y <= 4) { float next = x * x - y * y + cx; y = 2 * x * y + cy; x = next; steps++; }
        out[i] = steps;
    }
}

void collatz(int n, int64_t *R start, int *R out) {
    EACH { int steps = 0; for (int64_t x = start[i]; x != 1; steps++) x = (x & 1) == 0 ? x >> 1 : 3 * x + 1; out[i] = steps; }
}

static inline double normal(double d) {
    double k = 1 / (1 + 0.2316419 * fabs(d));
    double tail = 0.3989422804014327 * exp(-0.5 * d * d)
        * k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
    return d > 0 ? 1 - tail : tail;
}

void black_scholes(int n, double *R spot, double *R strike, double *R years, double *R out) {
    EACH {
        double spread = 0.3 * sqrt(years[i]), d = (log(spot[i] / strike[i]) + 0.065 * years[i]) / spread;
        out[i] = spot[i] * normal(d) - strike[i] * exp(-0.02 * years[i]) * normal(d - spread);
    }
}

void haversine(int n, double *R lat, double *R lon, double *R out) {
    EACH {
        double p = sin((lat[i] - 0.157) / 2), q = sin((lon[i] + 0.388) / 2);
        out[i] = 12742 * asin(sqrt(p * p + 0.9877 * cos(lat[i]) * q * q));
    }
}

void softplus(int n, double *R x, double *R out) { EACH out[i] = log(1 + exp(x[i])); }

static int64_t fib(int64_t k) { return k < 2 ? k : fib(k - 1) + fib(k - 2); }
void fibonacci(int n, int64_t *in, int64_t *out) { *out = fib(*in); }

static inline int least(int a, int b) { return a < b ? a : b; }
void edits(int n, int *text, int *row, int *out) {
    for (int j = 0; j <= n; j++) row[j] = j;
    for (int i = 1; i <= n; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= n; j++) {
            int change = diagonal + (text[i - 1] != text[n + j - 1]);
            diagonal = row[j];
            row[j] = least(change, least(diagonal, row[j - 1]) + 1);
        }
    }
    *out = row[n];
}

void gcds(int n, int *values, int *out) {
    int found = 0;
    for (int i = 1; i < n; i++) {
        int a = values[i - 1], b = values[i];
        while (b) { int rest = a % b; a = b; b = rest; }
        found += a == 1;
    }
    *out = found;
}

static void sort(int *a, int low, int high) {
    if (low >= high) return;
    int pivot = a[(low + high) >> 1], i = low, j = high;
    while (i <= j) {
        while (a[i] < pivot) i++;
        while (a[j] > pivot) j--;
        if (i <= j) { int swapped = a[i]; a[i++] = a[j]; a[j--] = swapped; }
    }
    sort(a, low, j);
    sort(a, i, high);
}
void quicksort(int n, int *R values, int *R out) { memcpy(out, values, n * sizeof *out); sort(out, 0, n - 1); }

void crc32_table(int n, uint8_t *R message, uint32_t *R table, uint32_t *R out) {
    uint32_t crc = ~0u;
    EACH crc = table[(crc ^ message[i]) & 255] ^ (crc >> 8);
    *out = ~crc;
}

void multiply(int n, double *R a, double *R b, double *R out) {
    EACH {
        for (int j = 0; j < n; j++) out[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) out[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

void stream(int n, float *R in, float *R out) { EACH out[i] = 2 * in[i] + 1; }
