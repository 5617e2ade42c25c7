/* As written, the loop runs on the first thread.  Its callee needs more stack than the others have.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=2 OMP_NUM_THREADS=2 OMP_STACKSIZE=2M
 */
#include <stdio.h>

enum { N = 4096, BIG = 3 << 20, STRIDE = 1024 };

static int sums[N];

static __attribute__((noinline)) int fill_and_sum(int seed)
{
    char cells[BIG];
    int sum = 0;
    for (int k = 0; k < BIG; k += STRIDE)
        cells[k] = (char)(seed + k / STRIDE);
    for (int k = 0; k < BIG; k += STRIDE)
        sum += cells[(k * 7L + (long)seed * STRIDE) % BIG];
    return sum;
}

int main(void)
{
    for (int step = 0; step < 3; step++) {
#pragma omp parallel
        if (sums[0] == step - 100)
            puts("a team");
#pragma omp simd
        for (int i = 0; i < N; i++)
            sums[i] += fill_and_sum(i);
    }
    printf("%d\n", sums[77]);
}
