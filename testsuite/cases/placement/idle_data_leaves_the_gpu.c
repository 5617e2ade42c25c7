/* Host code works for long on other data, and never calls the runtime.  Its guards go all the same.
 * plain: clocks/costly_calls.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=1
 * placed: regions[0]["gpu_iterations"] > 0
 * placed: [site["bytes_to_host"] for site in copy_sites if "cost more" in site["site"]] == [32768]
 */
#include <math.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 4096, LINKS = 1 << 16 };

static double a[N];

static __attribute__((noipa)) int follow(const int *next, int at)
{
    return next[at];
}

int main(void)
{
    int *next = malloc(LINKS * sizeof *next), at = 0;
    double sum = 0;
    for (int k = 0; k < LINKS; k++)
        next[k] = (5 * k + 1) % LINKS;
    offload_init();
    for (int step = 0; step < 10; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            a[i] = cbrt(a[i] + i);
    }
    for (int round = 0; round < 500; round++) {
        for (int k = 0; k < 1000; k++)
            sum += cbrt(at = follow(next, at));
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    printf("%.3f %.6f\n", sum, a[N - 1]);
    free(next);
    return 0;
}
