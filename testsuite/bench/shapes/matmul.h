/* The program around both spellings of the matrix product.  The size is the number of columns. */
#ifndef MATMUL_H
#define MATMUL_H

#include "workloads.h"

void product(float *y, const float *x, const float *w, int M, int K, int N);

int main(int argc, char **argv)
{
    int M = MATMUL_ROWS, K = MATMUL_DEPTH, N = size_from(argc, argv, MATMUL_COLUMNS);
    float *y = calloc(M * N, sizeof *y), *x = malloc(M * K * sizeof *x),
          *w = malloc(N * K * sizeof *w);
    require(y && x && w, "out of memory");
    SET_UP
    for (int i = 0; i < M * K; i++)
        x[i] = MATMUL_X(i);
    SET_UP
    for (int i = 0; i < N * K; i++)
        w[i] = MATMUL_W(i);
    while (wants_another_run()) {
        start_timer();
        product(y, x, w, M, K, N);
        stop_timer();
    }
    report(checksum_of_floats(y, M * N));
}

#endif
