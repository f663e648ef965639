// The kernels with branches or loops that differ from lane to lane, for ISPC.
export void brackets(uniform int n, uniform double income[], uniform double out[]) {
    foreach (i = 0 ... n) {
        double x = income[i];
        out[i] = select(x < 20000, 0.0d, select(x < 60000, (x - 20000) * 0.2d,
                 select(x < 140000, 8000 + (x - 60000) * 0.4d, 40000 + (x - 140000) * 0.45d)));
    }
}

export void mandelbrot(uniform int n, uniform int out[]) {
    foreach (i = 0 ... n) {
        float cx = (i & 127) * (3.f / 128) - 2, cy = (i >> 7) * (2.f / 128) - 1, x = 0, y = 0;
        int steps = 0;
        while (and(steps < 256, x * x + y * y <= 4)) { float next = x * x - y * y + cx; y = 2 * x * y + cy; x = next; steps++; }
        out[i] = steps;
    }
}

export void collatz(uniform int n, uniform int64 start[], uniform int out[]) {
    foreach (i = 0 ... n) {
        int steps = 0;
        for (int64 x = start[i]; x != 1; steps++) x = select((x & 1) == 0, x >> 1, 3 * x + 1);
        out[i] = steps;
    }
}
