/* Each batch fills a static buffer of 1 MiB, and consumes it.  The size is the number of batches.
 */
#include "harness.h"

enum { BATCH = 1 << 17 };
static double draws[BATCH];
#ifdef _OPENMP
#pragma omp threadprivate(draws)
#endif

__attribute__((noinline)) void draw(unsigned long state, int n, double *out)
{
    for (int i = 0; i < n; i++) {
        state = state * 6364136223846793005ul + 1442695040888963407ul;
        out[i] = (state >> 11) * 0x1p-53;
    }
}

int main(int argc, char **argv)
{
    int batches = size_from(argc, argv, 1024);
    double total = 0;
    while (wants_another_run()) {
        total = 0;
        start_timer();
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : total)
#else
#pragma offload
#endif
        for (int batch = 0; batch < batches; batch++) {
            draw(batch * 977ul + 1, BATCH, draws);
            for (int i = 0; i < BATCH; i++)
                total += log(1 + draws[i]);
        }
        stop_timer();
    }
    report(total);
}
