/* Geometric multigrid V-cycles for the 2D Poisson equation.
 * Exercises: host recursion over a list of per-level structs, the same regions
 * at sizes from large to tiny, in-place red-black sweeps, zeros from calloc,
 * a coarsest level solved on the host.
 *
 * Hand-placed copies would move 2651192 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 2651192
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct level {
    int n; /* points per side, boundary included */
    double h2;
    double *u, *f, *r;
    struct level *coarser;
} level;

static level *new_level(int n)
{
    level *l = malloc(sizeof *l);
    l->n = n;
    l->h2 = 1.0 / ((double)(n - 1) * (n - 1));
    l->u = calloc((size_t)n * n, sizeof(double));
    l->f = calloc((size_t)n * n, sizeof(double));
    l->r = calloc((size_t)n * n, sizeof(double));
    l->coarser = n > 5 ? new_level(n / 2 + 1) : NULL;
    return l;
}

static void free_level(level *l)
{
    if (!l)
        return;
    free_level(l->coarser);
    free(l->u);
    free(l->f);
    free(l->r);
    free(l);
}

static inline double neighbours(const double *p, int n)
{
    return p[-1] + p[1] + p[-n] + p[n];
}

static void smooth(level *l, int sweeps)
{
    int n = l->n;
    for (int s = 0; s < 2 * sweeps; s++) {
#pragma offload /* omp parallel for */
        for (int i = 1; i < n - 1; i++)
            for (int j = 1 + (i + s) % 2; j < n - 1; j += 2)
                l->u[i * n + j] =
                    0.25 * (neighbours(&l->u[i * n + j], n) + l->h2 * l->f[i * n + j]);
    }
}

static void residual(level *l)
{
#pragma offload /* omp parallel for */
    for (int i = 1; i < l->n - 1; i++)
        for (int j = 1; j < l->n - 1; j++) {
            int k = i * l->n + j;
            l->r[k] = l->f[k] + (neighbours(l->u + k, l->n) - 4.0 * l->u[k]) / l->h2;
        }
}

static void vcycle(level *l)
{
    level *c = l->coarser;
    int n = l->n;

    if (!c) {
        for (int s = 0; s < 40; s++)
            for (int i = 1; i < n - 1; i++)
                for (int k = i * n + 1; k < (i + 1) * n - 1; k++)
                    l->u[k] = 0.25 * (neighbours(l->u + k, n) + l->h2 * l->f[k]);
        return;
    }
    smooth(l, 2);
    residual(l);
#pragma offload /* omp parallel for */
    for (int i = 1; i < c->n - 1; i++)
        for (int j = 1; j < c->n - 1; j++) {
            const double *p = &l->r[2 * i * n + 2 * j];
            double corners = p[-n - 1] + p[-n + 1] + p[n - 1] + p[n + 1];
            c->f[i * c->n + j] = (4.0 * p[0] + 2.0 * neighbours(p, n) + corners) / 16.0;
            c->u[i * c->n + j] = 0.0;
        }
    vcycle(c);
#pragma offload /* omp parallel for */
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++) {
            const double *lo = c->u + i / 2 * c->n, *hi = c->u + (i + 1) / 2 * c->n;
            l->u[i * n + j] += 0.25 * (lo[j / 2] + lo[(j + 1) / 2] + hi[j / 2] + hi[(j + 1) / 2]);
        }
    smooth(l, 2);
}

int main(int argc, char **argv)
{
    int cells = argc > 1 ? atoi(argv[1]) : 256;
    int cycles = argc > 2 ? atoi(argv[2]) : 3;
    if (cells < 8 || (cells & (cells - 1)) || cycles < 1) {
        fprintf(stderr, "usage: %s [cells per side, a power of two >= 8] [cycles >= 1]\n", argv[0]);
        return 2;
    }
    int n = cells + 1;
    level *top = new_level(n);
    unsigned seed = 17;

    for (int k = 0; k < n * n; k++) {
        seed = seed * 1664525u + 1013904223u;
        top->f[k] = 20.0 * sin(M_PI * (k / n) / cells) + 50.0 * ((seed >> 8) / 16777216.0 - 0.5);
    }
    for (int cycle = 1; cycle <= cycles; cycle++) {
        double rr = 0.0;
        vcycle(top);
        residual(top);
#pragma offload reduction(+ : rr) /* omp parallel for reduction(+: rr) */
        for (int k = 0; k < n * n; k++)
            rr += top->r[k] * top->r[k];
        /* Later residuals are mostly round-off. */
        if (cycle <= 3)
            printf("cycle %d residual %.9e\n", cycle, sqrt(rr) / n);
    }

    double sum = 0.0;
    for (int k = 0; k < n * n; k++)
        sum += top->u[k];
    printf("integral %.9e centre %.9e\n", sum * top->h2, top->u[n * n / 2]);
    free_level(top);
    return 0;
}
