/* OpenACC's constructs and functions, as GCC's host build runs them.
 * flags: -O2 -fopenacc -fplugin-arg-offload-openacc
 * flags: -O0 -g -fopenacc -fplugin-arg-offload-openacc
 * report: len(regions) == 6 and cpu_iterations == 0 and bytes_to_host < 5000
 */
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 64 };
static int grid[N][N], counts[4];

#pragma acc routine vector
static int sum_row(const int *row)
{
    int sum = 0;
#pragma acc loop vector reduction(+ : sum)
    for (int k = 0; k < N; k++)
        sum += row[k];
    return sum;
}

int main(void)
{
    int own = 1, present = 1, in_kernels = 1, total = 3, scratch[4],
        *sums = acc_malloc(N * sizeof *sums);
    void *address;
    acc_create(grid, sizeof grid);
#pragma acc data copy(present) present(grid)
    {
#pragma acc parallel async(1)
        {
            own++, present++;
#pragma acc loop tile(8, 8)
            for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++)
                    grid[i][j] = i * j % 13 + own + acc_on_device(acc_device_host);
        }
#pragma acc wait(1)
#pragma acc kernels
        {
            in_kernels++;
            for (int i = 0; i < N; i++)
                for (int j = 0; j < N; j++)
                    grid[i][j] += in_kernels;
        }
#pragma acc update self(grid)
#pragma acc parallel loop independent private(scratch) deviceptr(sums)
        for (int i = 0; i < N; i++) {
#pragma acc loop seq
            for (int k = 0; k < 4; k++)
                scratch[k] = grid[i][k];
            sums[i] = sum_row(grid[i]) + scratch[i % 4];
        }
#pragma acc parallel loop independent deviceptr(sums)
        for (int i = 0; i < N; i++) {
#pragma acc atomic
            counts[sums[i] % 4]++;
        }
        acc_wait_all();
        acc_update_self(grid, sizeof grid);
#pragma acc parallel deviceptr(sums)
#pragma acc loop gang reduction(+ : total)
        for (int i = 0; i < N; i++)
            total += sums[i];
#pragma acc serial loop reduction(max : total)
        for (int i = 0; i < N; i++)
            total = grid[i][i] > total ? grid[i][i] : total;
#pragma acc host_data use_device(grid)
        address = grid;
    }
    printf("%d %d %d %d %d %d %d\n", own, present, in_kernels, total, counts[1], address == grid,
           acc_is_present(grid, sizeof grid));
    acc_free(sums);
}
