/* Two time loops gain as much from the GPU.  In the second, host code loses more by its misses, so
 * the data soon comes home after each run instead.
 * plain: clocks/costly_calls.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=1
 * placed: regions[0]["cpu_iterations"] == 0 and regions[0]["bytes_to_device"] < 2 * 32768
 * placed: sum(site["copies_to_host"] for site in copy_sites if "cost more" in site["site"]) > 90
 */
#include <math.h>
#include <offload.h>
#include <stdio.h>

enum { N = 4096, STEPS = 100 };

static double a[N], b[N];

static __attribute__((noipa)) void poke(double *cell, int step)
{
    *cell = step;
}

int main(void)
{
    offload_init();
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            b[i] = cbrt(b[i] + i);
        poke(&b[step], step);
    }
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            a[i] = cbrt(a[i] + i);
        for (int i = 0; i < N; i += 4)
            poke(&a[i], step);
    }
    printf("%.6f %.6f %.6f %.6f\n", a[4], a[N - 1], b[STEPS - 1], b[N - 1]);
    return 0;
}
