/* Heat spreads over a plate that is divided among the ranks.  Each block stays on its rank's GPU,
 * and a step moves only the cells along its edges.
 *
 *     mpicc -O2 -fplugin=offload.so heat.c -o heat -loffload-ga -loffload
 *     mpirun -np 4 ./heat SIDE STEPS rows|tiles [check]
 *
 * With `check`, rank 0 also solves the problem alone and compares every cell.
 */
#include <offload_ga.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int status)
{
    if (status != OFFLOAD_GA_OK) {
        fprintf(stderr, "%s\n", offload_ga_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static double first_temperature(long i, long j)
{
    return (double)((i * 7 + j * 13) % 101);
}

static double next_temperature(const double *cell, long stride)
{
    return 0.25 * (cell[-stride] + cell[stride] + cell[-1] + cell[1]);
}

static void initialise(offload_ga plate)
{
    struct offload_ga_block block;
    require(offload_ga_access(plate, &block));
    double *cells = block.data;
#pragma offload
    for (long i = 0; i <= block.hi[0] - block.lo[0]; i++)
        for (long j = 0; j <= block.hi[1] - block.lo[1]; j++)
            cells[i * block.stride[0] + j] = first_temperature(block.lo[0] + i, block.lo[1] + j);
}

/* The ghost cells around the whole plate are never updated, and hold its edge at zero. */
static void step(offload_ga now, offload_ga next)
{
    struct offload_ga_block from, to;
    require(offload_ga_update_ghosts(now));
    require(offload_ga_access(now, &from));
    require(offload_ga_access(next, &to));
    const double *old = from.data;
    double *new = to.data;
    long rows = from.hi[0] - from.lo[0] + 1, columns = from.hi[1] - from.lo[1] + 1;
    long stride = from.stride[0];
#pragma offload
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < columns; j++)
            new[i * stride + j] = next_temperature(&old[i * stride + j], stride);
}

static double total_heat(offload_ga plate)
{
    struct offload_ga_block block;
    require(offload_ga_access(plate, &block));
    const double *cells = block.data;
    double mine = 0, all;
#pragma offload
    for (long i = 0; i <= block.hi[0] - block.lo[0]; i++)
        for (long j = 0; j <= block.hi[1] - block.lo[1]; j++)
            mine += cells[i * block.stride[0] + j];
    MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return all;
}

static long count_wrong_cells(offload_ga plate, long side, long steps)
{
    long stride = side + 2, wrong = 0;
    double *cells = calloc(2 * stride * stride, sizeof *cells);
    if (!cells) {
        fprintf(stderr, "the plate is too large to check on one rank\n");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    double *old = cells + stride + 1, *new = old + stride *stride;
    for (long i = 0; i < side; i++)
        for (long j = 0; j < side; j++)
            old[i * stride + j] = first_temperature(i, j);
    for (long t = 0; t < steps; t++) {
        for (long i = 0; i < side; i++)
            for (long j = 0; j < side; j++)
                new[i * stride + j] = next_temperature(&old[i * stride + j], stride);
        double *swap = old;
        old = new;
        new = swap;
    }
    require(offload_ga_get(plate, (int64_t[]){0, 0}, (int64_t[]){side - 1, side - 1}, new,
                           (int64_t[]){stride}));
    for (long i = 0; i < side; i++)
        for (long j = 0; j < side; j++)
            wrong += new[i * stride + j] != old[i * stride + j];
    free(cells);
    return wrong;
}

static double time_when_all_are_idle(void)
{
    MPI_Wtime(); /* reading a clock waits for this rank's regions */
    require(offload_ga_sync());
    return MPI_Wtime();
}

int main(int argc, char **argv)
{
    long side = argc > 3 ? atol(argv[1]) : 0, steps = argc > 3 ? atol(argv[2]) : 0;
    if (side < 1 || steps < 4 || (strcmp(argv[3], "rows") != 0 && strcmp(argv[3], "tiles") != 0) ||
        (argc > 4 && strcmp(argv[4], "check") != 0)) {
        fprintf(stderr, "usage: %s SIDE STEPS rows|tiles [check], with at least 4 steps\n", *argv);
        return 2;
    }
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    require(offload_ga_init(MPI_COMM_WORLD));

    struct offload_ga_layout layout = {.ghosts = {1, 1}, .grid = {0, strcmp(argv[3], "rows") == 0}};
    offload_ga plates[2];
    for (int k = 0; k < 2; k++)
        require(
            offload_ga_create(&plates[k], OFFLOAD_GA_DOUBLE, 2, (int64_t[]){side, side}, &layout));
    initialise(plates[0]);

    double start = 0;
    for (long t = 0; t < steps; t++) {
        if (t == 3) /* by now both plates are on the GPU */
            start = time_when_all_are_idle();
        step(plates[t % 2], plates[1 - t % 2]);
    }
    double seconds = time_when_all_are_idle() - start, heat = total_heat(plates[steps % 2]);

    long wrong = 0;
    if (rank == 0) {
        printf("heat %.9e, %.1f us a step\n", heat, 1e6 * seconds / (double)(steps - 3));
        if (argc > 4) {
            wrong = count_wrong_cells(plates[steps % 2], side, steps);
            printf("%ld of %ld values differ from the sequential result\n", wrong, side * side);
        }
    }
    require(offload_ga_finalize());
    MPI_Finalize();
    return wrong != 0;
}
