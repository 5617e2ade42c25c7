/* A small region is faster on the CPU, and has run there.  Once a larger one takes the data to the
 * GPU in every step, the small one must not bring it back, on trust or on credit.
 * plain: clocks/costly_calls.c
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=1
 * placed: bytes_to_host < 2 * 2**21 and regions[0]["cpu_iterations"] == 6
 */
#include <math.h>
#include <offload.h>
#include <stdio.h>

enum { ROWS = 2, COLUMNS = 1 << 17, STRIDE = 64, STEPS = 12 };

static double a[ROWS][COLUMNS];

static __attribute__((noipa)) void smooth(void)
{
#pragma offload
    for (int row = 0; row < ROWS; row++)
        for (int k = STRIDE; k < COLUMNS; k += STRIDE)
            a[row][k] = (a[row][k] + a[row][k - STRIDE]) / 2;
}

int main(void)
{
    offload_init();
    for (int step = 0; step < 3; step++)
        smooth();
    for (int step = 0; step < STEPS; step++) {
#pragma offload
        for (int row = 0; row < ROWS; row++)
            for (int k = 0; k < COLUMNS; k++)
                a[row][k] = cbrt(a[row][k] + k);
        smooth();
    }
    printf("%.6f %.6f\n", a[0][STRIDE], a[ROWS - 1][COLUMNS - STRIDE]);
}
