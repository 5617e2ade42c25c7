/* Causal attention weights under collapse(3).  The size is the length of a sequence. */
#include "harness.h"

__attribute__((noinline)) void mix(float *y, float *weight, const float *x, int B, int T, int C,
                                   int H)
{
    int W = C / H;
#ifdef _OPENMP
#pragma omp parallel for collapse(3) schedule(dynamic, H)
#else
#pragma offload collapse(3)
#endif
    for (int b = 0; b < B; b++)
        for (int t = 0; t < T; t++)
            for (int h = 0; h < H; h++) {
                float *row = weight + b * H * T * T + h * T * T + t * T,
                      *to = y + b * T * C + t * C + h * W;
                const float *me = x + b * T * C + t * C + h * W;
                for (int u = 0; u <= t; u++) {
                    float dot = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : dot)
#endif
                    for (int i = 0; i < W; i++)
                        dot += me[i] * x[b * T * C + u * C + h * W + i];
                    row[u] = dot;
                }
                for (int u = 0; u < T; u++)
                    row[u] = u <= t ? row[u] + 1 : 0;
                for (int i = 0; i < W; i++)
                    to[i] = 0;
                for (int u = 0; u <= t; u++)
                    for (int i = 0; i < W; i++)
                        to[i] += row[u] * x[b * T * C + u * C + h * W + i];
            }
}

int main(int argc, char **argv)
{
    int B = 4, T = size_from(argc, argv, 896), C = 768, H = 12;
    float *y = calloc(B * T * C, sizeof *y), *x = malloc(B * T * C * sizeof *x),
          *weight = calloc(B * H * T * T, sizeof *weight);
    require(y && x && weight, "out of memory");
    SET_UP
    for (int i = 0; i < B * T * C; i++)
        x[i] = SCATTERED(i, 5) - 2;
    while (wants_another_run()) {
        start_timer();
        mix(y, weight, x, B, T, C, H);
        stop_timer();
    }
    report(checksum_of_floats(y, B * T * C) + checksum_of_floats(weight, B * H * T * T));
}
