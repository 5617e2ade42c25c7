/* Latencies and bandwidths between two ranks: of MPI itself, and of operations on a block that a
 * region has just written.  Each figure is the median of its rounds. */
#include <offload_ga.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGE = 32 << 20, LARGE_ROUNDS = 7, SMALL_ROUNDS = 101 };
enum operation { MESSAGE, ROUND_TRIP, GET, PUT, ACCUMULATE, INCREMENT, SYNC };

static offload_ga array;
static long *buffer;
static int rank;

static void require(int status)
{
    if (status != OFFLOAD_GA_OK) {
        fprintf(stderr, "%s\n", offload_ga_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void write_on_gpu(long count, long first)
{
    struct offload_ga_block block;
    require(offload_ga_access(array, &block));
    long *values = block.data;
#pragma offload device(gpu)
    for (long k = 0; k < count; k++)
        values[k] = first + k;
    MPI_Wtime(); /* waits for the region */
}

/* Rank 0 acts on rank 1's block. */
static void perform(enum operation operation, long count)
{
    int64_t lo = LARGE, hi = lo + count - 1;
    if (operation == SYNC)
        require(offload_ga_sync());
    if (operation == ROUND_TRIP || operation == MESSAGE) {
        int back = operation == MESSAGE ? (int)count : 1;
        if (rank == 0) {
            MPI_Send(buffer, 1, MPI_LONG, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(buffer, back, MPI_LONG, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(buffer, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(buffer, back, MPI_LONG, 0, 0, MPI_COMM_WORLD);
        }
    }
    if (rank == 0 && operation == GET)
        require(offload_ga_get(array, &lo, &hi, buffer, NULL));
    if (rank == 0 && operation == PUT)
        require(offload_ga_put(array, &lo, &hi, buffer, NULL));
    if (rank == 0 && operation == ACCUMULATE)
        require(offload_ga_accumulate(array, &lo, &hi, buffer, NULL, NULL));
    if (rank == 0 && operation == INCREMENT)
        require(offload_ga_read_increment(array, &lo, 1, buffer));
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *name, enum operation operation, long count)
{
    double seconds[SMALL_ROUNDS];
    int rounds = count == LARGE ? LARGE_ROUNDS : SMALL_ROUNDS;
    for (int round = 0; round < rounds; round++) {
        if (rank == 1)
            write_on_gpu(count, round);
        require(offload_ga_sync());
        double start = MPI_Wtime();
        perform(operation, count);
        seconds[round] = MPI_Wtime() - start;
        require(offload_ga_sync());
        for (long k = 0; rank == 0 && operation == GET && k < count; k++)
            if (buffer[k] != round + k) {
                fprintf(stderr, "element %ld is wrong\n", k);
                MPI_Abort(MPI_COMM_WORLD, 1);
            }
    }
    qsort(seconds, rounds, sizeof *seconds, by_value);
    if (rank == 0 && count == LARGE)
        printf("%s, 256 MiB: %.2f GB/s\n", name, 1e-9 * LARGE * sizeof(long) / seconds[rounds / 2]);
    else if (rank == 0)
        printf("%s: %.1f us\n", name, 1e6 * seconds[rounds / 2]);
}

int main(int argc, char **argv)
{
    int level, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    buffer = malloc(LARGE * sizeof *buffer);
    if (ranks != 2 || !buffer) {
        fprintf(stderr, "%s needs two ranks, with 512 MiB each\n", *argv);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    for (long k = 0; k < LARGE; k++)
        buffer[k] = k;
    require(offload_ga_init(MPI_COMM_WORLD));
    require(offload_ga_create(&array, OFFLOAD_GA_LONG, 1, (int64_t[]){2 * LARGE}, NULL));
    measure("MPI message", MESSAGE, LARGE);
    measure("get", GET, LARGE);
    measure("put", PUT, LARGE);
    measure("accumulate", ACCUMULATE, LARGE);
    measure("MPI round trip", ROUND_TRIP, 1);
    measure("sync", SYNC, 1);
    measure("get, one element", GET, 1);
    measure("put, one element", PUT, 1);
    measure("read-and-increment", INCREMENT, 1);
    require(offload_ga_finalize());
    free(buffer);
    return MPI_Finalize();
}
