/* Conjugate gradients on a 2D diffusion problem.
 * Exercises: a solver loop with no pragma of its own, whose regions are all in
 * other files; scalars from reductions feeding the next region.
 *
 * Hand-placed copies would move 2940108 bytes.
 * with: cg/blas.c cg/sparse.c
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.15 * 2940108
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 * report: waits <= 12 + 10
 */
#include "cg/sparse.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int side = argc > 1 ? atoi(argv[1]) : 192;
    int maxit = argc > 2 ? atoi(argv[2]) : 12;
    if (side < 2 || maxit < 1) {
        fprintf(stderr, "usage: %s [side >= 2] [iterations >= 1]\n", argv[0]);
        return 2;
    }
    csr_t *A = csr_diffusion(side);
    int n = A->nrows;
    double *b = malloc(n * sizeof *b), *x = malloc(n * sizeof *x);
    double *work = malloc(3 * (size_t)n * sizeof *work);
    double *r = work, *p = work + n, *q = work + 2 * (size_t)n;

    unsigned seed = 7;
    for (int i = 0; i < n; i++) {
        seed = seed * 1664525u + 1013904223u;
        b[i] = (seed >> 8) / 16777216.0;
    }

    fill(n, 0.0, x);
    copy(n, b, r);
    copy(n, r, p);
    double rho = dot(n, r, r), rho0 = rho;
    for (int it = 1; it <= maxit; it++) {
        spmv(A, p, q);
        double alpha = rho / dot(n, p, q);
        axpy(n, alpha, p, x);
        axpy(n, -alpha, q, r);
        double rho_new = dot(n, r, r);
        if (rho_new < 1e-8 * rho0)
            break;
        if (it % 4 == 0)
            printf("iteration %d residual %.9e\n", it, sqrt(rho_new / rho0));
        xpay(n, rho_new / rho, r, p);
        rho = rho_new;
    }

    double work_done = 0.0;
    for (int i = 0; i < n; i++)
        work_done += x[i] * b[i];
    printf("rows %d nonzeros %d\n", n, A->nnz);
    printf("x.b %.9e x[mid] %.9e\n", work_done, x[n / 2 + side / 2]);
    csr_free(A);
    free(b);
    free(x);
    free(work);
    return 0;
}
