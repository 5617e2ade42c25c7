/* As in k-means, every point adds its features to one of a few rows from malloc.  The size is the
 * number of points. */
#include "workloads.h"

int main(int argc, char **argv)
{
    int n = size_from(argc, argv, POINTS);
    float *x = malloc(sizeof(float) * n * FEATURES), **sum = malloc(GROUPS * sizeof *sum);
    require(x && sum, "out of memory");
    for (int g = 0; g < GROUPS; g++) {
        sum[g] = calloc(FEATURES, sizeof **sum);
        require(sum[g] != NULL, "out of memory");
    }
    SET_UP
    for (int i = 0; i < n * FEATURES; i++)
        x[i] = FEATURE(i);
    while (wants_another_run()) {
        SET_UP
        for (int g = 0; g < GROUPS; g++)
            for (int f = 0; f < FEATURES; f++)
                sum[g][f] = 0;
        start_timer();
        for (int round = 0; round < ROUNDS; round++) {
#ifdef _OPENMP
            float part[GROUPS][FEATURES] = {{0}};
#pragma omp parallel for reduction(+ : part)
            for (int i = 0; i < n; i++) {
                int g = (i * 2654435761u >> 8) % GROUPS;
                for (int f = 0; f < FEATURES; f++)
                    part[g][f] += x[i * FEATURES + f];
            }
            for (int g = 0; g < GROUPS; g++)
                for (int f = 0; f < FEATURES; f++)
                    sum[g][f] += part[g][f];
#else
#pragma offload
            for (int i = 0; i < n; i++) {
                int g = (i * 2654435761u >> 8) % GROUPS;
                for (int f = 0; f < FEATURES; f++)
                    sum[g][f] += x[i * FEATURES + f];
            }
#endif
        }
        stop_timer();
    }
    double checksum = 0;
    for (int i = 0; i < GROUPS * FEATURES; i++)
        checksum += share(sum[i / FEATURES][i % FEATURES], i);
    report(checksum);
}
