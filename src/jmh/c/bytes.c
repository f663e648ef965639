/* The loops of ByteKernels. A weight or a key comes from the data, so that no compiler knows it. */
#include <stdint.h>
#include <stdlib.h>
#define EACH for (int i = 0; i < n; i++)
#define BYTES int n, uint8_t *restrict a, uint8_t *restrict b, uint8_t *restrict out
#define TOTAL int n, uint8_t *restrict a, uint8_t *restrict b, int *restrict out
#define CLAMP(v, low, high) ((v) < (low) ? (low) : (v) > (high) ? (high) : (v))

void saturating_add(BYTES) { EACH out[i] = CLAMP(a[i] + b[i], 0, 255); }

void alpha_blend(BYTES) {
    int alpha = b[0];
    EACH out[i] = (a[i] * alpha + b[i] * (255 - alpha)) / 255;
}

void grey(BYTES) { EACH out[i] = (77 * a[3 * i] + 150 * a[3 * i + 1] + 29 * a[3 * i + 2]) >> 8; }

void upper_case(BYTES) { EACH out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i]; }

void translate(BYTES) { EACH out[i] = b[a[i]]; }

void base64(BYTES) {
    EACH {
        int v = a[3 * i] << 16 | a[3 * i + 1] << 8 | a[3 * i + 2];
        for (int k = 0; k < 4; k++) out[4 * i + k] = b[v >> (18 - 6 * k) & 63];
    }
}

void count_byte(TOTAL) {
    int count = 0, key = b[0];
    EACH count += a[i] == key;
    *out = count;
}

void byte_distance(TOTAL) {
    int sum = 0;
    EACH sum += abs(a[i] - b[i]);
    *out = sum;
}

void byte_dot(TOTAL) {
    int sum = 0;
    EACH sum += (int8_t) a[i] * (int8_t) b[i];
    *out = sum;
}

void mix_audio(int n, int16_t *restrict a, int16_t *restrict b, int16_t *restrict out) {
    EACH out[i] = CLAMP(a[i] + b[i], INT16_MIN, INT16_MAX);
}
