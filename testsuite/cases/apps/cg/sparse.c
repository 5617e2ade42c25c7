/* Assembly and product of a five-point diffusion matrix in CSR form.
 * Exercises: a struct of pointers, a bound loaded from it, indirect reads. */
#include "sparse.h"
#include <stdlib.h>

static void append(csr_t *A, int col, double val)
{
    A->col[A->nnz] = col;
    A->val[A->nnz++] = val;
}

csr_t *csr_diffusion(int side)
{
    csr_t *A = malloc(sizeof *A);
    int n = side * side;
    size_t nnz = 5 * (size_t)n - 4 * side;

    A->nrows = n;
    A->nnz = 0;
    A->rowptr = malloc((n + 1) * sizeof(int));
    A->col = malloc(nnz * sizeof(int));
    A->val = malloc(nnz * sizeof(double));
    for (int r = 0; r < n; r++) {
        int i = r / side, j = r % side;
        A->rowptr[r] = A->nnz;
        if (i > 0)
            append(A, r - side, -1.0);
        if (j > 0)
            append(A, r - 1, -1.0);
        append(A, r, 4.01 + 0.01 * (r % 7));
        if (j < side - 1)
            append(A, r + 1, -1.0);
        if (i < side - 1)
            append(A, r + side, -1.0);
    }
    A->rowptr[n] = A->nnz;
    return A;
}

void csr_free(csr_t *A)
{
    free(A->rowptr);
    free(A->col);
    free(A->val);
    free(A);
}

void spmv(const csr_t *A, const double *x, double *y)
{
#pragma offload
    for (int r = 0; r < A->nrows; r++) {
        y[r] = 0.0;
        for (int k = A->rowptr[r]; k < A->rowptr[r + 1]; k++)
            y[r] += A->val[k] * x[A->col[k]];
    }
}
