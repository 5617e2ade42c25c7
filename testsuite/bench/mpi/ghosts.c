/* What a ghost update costs a rank that has a GPU to itself.  The array is periodic, so a single
 * rank is its own eight neighbours, and everything is timed but the network. */
#include <offload_ga.h>
#include <stdio.h>

enum { SIDE = 8192, ROUNDS = 200 };

int main(int argc, char **argv)
{
    int level;
    offload_ga array;
    struct offload_ga_block block;
    struct offload_ga_layout layout = {.ghosts = {1, 1}, .periodic = {1, 1}};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    int failed =
        offload_ga_init(MPI_COMM_SELF) ||
        offload_ga_create(&array, OFFLOAD_GA_DOUBLE, 2, (int64_t[]){SIDE, SIDE}, &layout) ||
        offload_ga_access(array, &block);
    if (!failed) {
        long stride = block.stride[0];
        double *cells = (double *)block.data - stride - 1;
#pragma offload device(gpu)
        for (long k = 0; k < stride * stride; k++)
            cells[k] = (double)k;
        failed = offload_ga_update_ghosts(array);
    }
    double start = MPI_Wtime();
    for (int round = 0; !failed && round < ROUNDS; round++)
        failed = offload_ga_update_ghosts(array);
    double seconds = MPI_Wtime() - start;
    if (failed || offload_ga_finalize()) {
        fprintf(stderr, "%s\n", offload_ga_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    printf("ghost update, %d x %d: %.1f us\n", SIDE, SIDE, 1e6 * seconds / ROUNDS);
    return MPI_Finalize();
}
