/* Lloyd's k-means on points scattered around hidden centres.
 * Exercises: an argmin inside each iteration, an argmax across iterations,
 * histogram updates into small stack arrays, a small host step between regions.
 *
 * Hand-placed copies would move 595656 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 595656
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIM 4
#define K 8

static unsigned seed = 99;

static double uniform(void)
{
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 8) / 16777216.0;
}

static inline double dist2(const double *a, const double *b)
{
    double s = 0.0;
    for (int d = 0; d < DIM; d++)
        s += (a[d] - b[d]) * (a[d] - b[d]);
    return s;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 16384;
    int rounds = argc > 2 ? atoi(argv[2]) : 10;
    if (n < K || rounds < 1) {
        fprintf(stderr, "usage: %s [points >= %d] [rounds >= 1]\n", argv[0], K);
        return 2;
    }
    double(*pt)[DIM] = malloc(n * sizeof *pt);
    int *label = malloc(n * sizeof *label);
    double hidden[K][DIM], centre[K][DIM], sum[K][DIM];
    int count[K];

    for (int c = 0; c < K; c++)
        for (int d = 0; d < DIM; d++)
            hidden[c][d] = 10.0 * uniform();
    for (int i = 0; i < n; i++) {
        int c = (int)(K * uniform());
        for (int d = 0; d < DIM; d++) {
            double a = uniform(), b = uniform();
            pt[i][d] = hidden[c][d] + 4.0 * (a - b);
        }
        label[i] = -1;
    }
    memcpy(centre, pt, sizeof centre);

    for (int round = 1; round <= rounds; round++) {
        int moved = 0;
        double inertia = 0.0;
#pragma offload /* omp parallel for reduction(+: moved, inertia) */
        for (int i = 0; i < n; i++) {
            double best = DBL_MAX;
            int at = 0;
            for (int c = 0; c < K; c++) {
                double d2 = dist2(pt[i], centre[c]);
                if (d2 < best) {
                    best = d2;
                    at = c;
                }
            }
            if (label[i] != at)
                moved++;
            label[i] = at;
            inertia += best;
        }

        memset(sum, 0, sizeof sum);
        memset(count, 0, sizeof count);
#pragma offload /* omp parallel for reduction(+: count, sum) */
        for (int i = 0; i < n; i++) {
            int c = label[i];
            count[c]++;
            for (int d = 0; d < DIM; d++)
                sum[c][d] += pt[i][d];
        }

        for (int c = 0; c < K; c++)
            for (int d = 0; d < DIM && count[c] > 0; d++)
                centre[c][d] = sum[c][d] / count[c];
        if (round % 3 == 1)
            printf("round %d moved %d inertia %.9e\n", round, moved, inertia);
        if (moved == 0)
            break;
    }

    double worst = -1.0;
    int outlier = -1;
#pragma offload
    for (int i = 0; i < n; i++) {
        double d2 = dist2(pt[i], centre[label[i]]);
        if (d2 > worst) {
            worst = d2;
            outlier = i;
        }
    }
    printf("outlier %d in cluster %d distance2 %.9e\n", outlier, label[outlier], worst);
    printf("sizes");
    for (int c = 0; c < K; c++)
        printf(" %d", count[c]);
    printf("\ncentre 0 at %.9e %.9e\n", centre[0][0], centre[0][DIM - 1]);
    free(pt);
    free(label);
    return 0;
}
