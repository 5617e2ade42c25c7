/* Code built without the plugin makes a pointer before its array.  The first run finds that out.
 * plain: parts/offset_vector.c
 * run: OFFLOAD_DEVICE=gpu
 * stderr: 'v' on line .* points outside its array
 * report: gpu_iterations >= 4 * 512
 */
#include <stdio.h>

enum { N = 512, LOW = 4000, STEPS = 8 };

double *vector(long low, long count);

static int order[N];

int main(void)
{
    double *v = vector(LOW, N);
    for (int i = 0; i < N; i++)
        order[i] = LOW + i * 7 % N;
    for (int step = 0; step < STEPS; step++) {
        double sum = 0;
        v[LOW + step] = step + 1;
#pragma offload
        for (int i = 0; i < N; i++)
            sum += v[order[i]] * i;
        printf("%.0f\n", sum);
    }
}
