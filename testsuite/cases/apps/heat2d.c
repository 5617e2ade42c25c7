/* Explicit 2D heat equation on a plate with one hot edge, run until it settles.
 * Exercises: pointer swap, a max reduction that ends the time loop, printf and
 * clock_gettime between regions, an occasional checkpoint by fwrite.
 *
 * Hand-placed copies would move 1475088 bytes.
 * flags: -O2
 * flags: -O3 -flto
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 1475088
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define AT(i, j) ((size_t)(i)*n + (j))

static unsigned seed = 12345;

static double uniform(void)
{
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 8) / 16777216.0;
}

static double now(void)
{
    struct timespec ts;
    clock_gettime(CLOCK_MONOTONIC, &ts);
    return ts.tv_sec + 1e-9 * ts.tv_nsec;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 192;
    int maxsteps = argc > 2 ? atoi(argv[2]) : 80;
    const double alpha = 0.2, tol = 0.3;
    int i, j, step, saved = 0;

    if (n < 4 || maxsteps < 1) {
        fprintf(stderr, "usage: %s [n >= 4] [steps >= 1]\n", argv[0]);
        return 2;
    }
    size_t cells = (size_t)n * n;
    double *u = malloc(cells * sizeof *u);
    double *unew = malloc(cells * sizeof *unew);
    FILE *ckpt = tmpfile();
    if (!u || !unew || !ckpt) {
        perror("heat2d");
        return 1;
    }
    for (i = 0; i < n; i++)
        for (j = 0; j < n; j++)
            u[AT(i, j)] = i == 0 ? 100.0 : 10.0 + 20.0 * uniform();
    memcpy(unew, u, cells * sizeof *u);

    double t0 = now();
    for (step = 1; step <= maxsteps; step++) {
        double change = 0.0;
#pragma offload /* omp parallel for private(j) reduction(max: change) */
        for (i = 1; i < n - 1; i++)
            for (j = 1; j < n - 1; j++) {
                double lap = u[AT(i - 1, j)] + u[AT(i + 1, j)] + u[AT(i, j - 1)] + u[AT(i, j + 1)] -
                             4.0 * u[AT(i, j)];
                unew[AT(i, j)] = u[AT(i, j)] + alpha * lap;
                change = fmax(change, fabs(alpha * lap));
            }
        double *tmp = u;
        u = unew;
        unew = tmp;

        if (step % 20 == 0) {
            printf("step %d change %.9e\n", step, change);
            fprintf(stderr, "step %d at %.3f s\n", step, now() - t0);
        }
        if (step % 25 == 0) {
            rewind(ckpt);
            if (fwrite(u, sizeof *u, cells, ckpt) != cells) {
                perror("checkpoint");
                return 1;
            }
            saved = step;
        }
        if (change < tol) {
            printf("settled at step %d\n", step);
            break;
        }
    }

    double sum = 0.0;
    for (size_t k = 0; k < cells; k++)
        sum += u[k];
    printf("mean %.9e near edge %.9e\n", sum / cells, u[AT(2, n / 2)]);

    if (saved) {
        /* Read the last checkpoint back into the spare buffer. */
        rewind(ckpt);
        if (fread(unew, sizeof *unew, cells, ckpt) != cells) {
            perror("restart");
            return 1;
        }
        sum = 0.0;
        for (size_t k = 0; k < cells; k++)
            sum += unew[k] * unew[k];
        printf("checkpoint of step %d rms %.9e\n", saved, sqrt(sum / cells));
    }
    fclose(ckpt);
    free(u);
    free(unew);
    return 0;
}
