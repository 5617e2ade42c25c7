/* Heat spreads through a plate from one hot edge.  Both loops run on the GPU, and the plate stays
 * there from the first step to the last.
 *
 * Usage: heat [side] [steps]
 */
#include <stdio.h>
#include <stdlib.h>

static void step(int n, const double *old, double *next)
{
#pragma offload
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            next[i * n + j] = 0.25 * (old[(i - 1) * n + j] + old[(i + 1) * n + j] +
                                      old[i * n + j - 1] + old[i * n + j + 1]);
}

static double mean(int n, const double *plate)
{
    double sum = 0;
#pragma offload
    for (int k = 0; k < n * n; k++)
        sum += plate[k];
    return sum / n / n;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 100, steps = argc > 2 ? atoi(argv[2]) : 20;
    if (n < 3 || n > 40000 || steps < 1) {
        fprintf(stderr, "usage: %s [side, from 3 to 40000] [steps, at least 1]\n", argv[0]);
        return 2;
    }
    double *plate = calloc((size_t)n * n, sizeof *plate),
           *next = calloc((size_t)n * n, sizeof *next);
    if (!plate || !next) {
        perror(argv[0]);
        exit(1);
    }
    for (int j = 0; j < n; j++)
        plate[j] = next[j] = 100;

    for (int t = 1; t <= steps; t++) {
        step(n, plate, next);
        double *swap = plate;
        plate = next;
        next = swap;
        if (t % (steps / 4 + 1) == 0 || t == steps)
            printf("step %d: mean %.6f, near the edge %.6f\n", t, mean(n, plate),
                   plate[2 * n + n / 2]);
    }
    free(plate);
    free(next);
    return 0;
}
