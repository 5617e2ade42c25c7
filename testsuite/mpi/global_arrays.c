/* What the comparison with Global Arrays cannot show: errors, odd shapes, large operations, and
 * remote operations on a block whose owner is busy with it.  It runs on three ranks. */
#include <offload_ga.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define I(...) ((int64_t[]){__VA_ARGS__})
#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE(offload_ga_##call == OFFLOAD_GA_OK)
#define FAILS(call, status, words) \
    REQUIRE(offload_ga_##call == OFFLOAD_GA_##status && strstr(offload_ga_error(), words))

static int rank;

static void require(int holds, const char *text, int line)
{
    if (!holds) {
        printf("rank %d, line %d: %s (%s)\n", rank, line, text, offload_ga_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void *intrude(void *unused)
{
    FAILS(sync(), BAD_STATE, "only the thread");
    return unused;
}

static void bad_calls_change_nothing(void)
{
    offload_ga a = 0, b;
    FAILS(create(&a, 9, 1, I(4), NULL), BAD_TYPE, "9 is not one of the types");
    FAILS(create(&a, OFFLOAD_GA_INT, 5, I(1, 1, 1, 1, 1), NULL), BAD_ARGUMENT, "not 5");
    FAILS(create(&a, OFFLOAD_GA_INT, 2, I(1L << 40, 1L << 40), NULL), NO_MEMORY, "2^60");
    FAILS(create(&a, OFFLOAD_GA_INT, 1, I(1L << 56), NULL), NO_MEMORY, "cannot allocate");
    FAILS(create(&a, OFFLOAD_GA_INT, 1, I(4), &(struct offload_ga_layout){.grid = {2}}),
          BAD_ARGUMENT, "3 ranks");
    FAILS(create(&a, OFFLOAD_GA_INT, 1, I(4 + rank), NULL), MISMATCH, "different types, dim");
    if (rank == 1)
        FAILS(create(&a, OFFLOAD_GA_INT, 1, I(0), NULL), BAD_ARGUMENT, "extent 0");
    else
        FAILS(create(&a, OFFLOAD_GA_INT, 1, I(4), NULL), MISMATCH, "failed on rank 1");
    REQUIRE(a == 0);
    OK(create(&a, OFFLOAD_GA_DOUBLE, 2, I(3, 4), NULL));
    OK(create(&b, OFFLOAD_GA_INT, 1, I(1), NULL));
    FAILS(destroy(rank ? a : b), MISMATCH, "different arrays");

    double values[12] = {1, 1, 1, 1};
    long before;
    FAILS(put(a, I(0, 0), I(0, 4), values, NULL), BAD_PATCH, "index 4 is outside dimension 1");
    FAILS(put(a, I(1, 0), I(0, 0), values, NULL), BAD_PATCH, "lo is 1 but hi is only 0");
    FAILS(accumulate(a, I(0, 0), I(1, 1), values, I(1), NULL), BAD_PATCH, "ld[0] is 1");
    FAILS(get(a, I(0, 0), I(1, 1), NULL, NULL), BAD_ARGUMENT, "'buffer' is null");
    FAILS(scatter(a, 2, I(0, 0, -1, 0), values), BAD_PATCH, "index -1");
    FAILS(gather(a, -1, I(0), values), BAD_ARGUMENT, "-1 elements");
    FAILS(read_increment(a, I(0, 0), 1, &before), BAD_TYPE, "neither int nor long");
    FAILS(read_increment(b, I(0), 1L << 40, &before), BAD_ARGUMENT, "does not fit");
    FAILS(wait(77), BAD_HANDLE, "request 77");
    OK(destroy(b));
    FAILS(update_ghosts(b), BAD_HANDLE, "no array");
    FAILS(get(b, I(0), I(0), values, NULL), BAD_HANDLE, "no array");
    pthread_t thread;
    pthread_create(&thread, NULL, intrude, NULL);
    pthread_join(thread, NULL);

    int ndim, owners[3], count;
    int64_t dims[2];
    OK(inquire(a, NULL, &ndim, dims));
    OK(locate_patch(a, I(0, 2), I(2, 3), owners, &count));
    REQUIRE(ndim == 2 && dims[1] == 4 && count == 2 && owners[0] == 1 && owners[1] == 2);
    OK(get(a, I(0, 0), I(2, 3), values, NULL));
    for (int k = 0; k < 12; k++)
        REQUIRE(values[k] == 0);
}

/* Rank 2 has no block, and ghosts reach past the next block and around the array. */
static void ghosts_wider_than_blocks(void)
{
    offload_ga a;
    struct offload_ga_block block;
    struct offload_ga_layout layout = {.ghosts = {2, 1}, .periodic = {1, 0}, .grid = {3, 1}};
    OK(create(&a, OFFLOAD_GA_INT, 2, I(2, 2), &layout));
    if (rank == 2)
        OK(scatter(a, 5, I(0, 0, 0, 1, 1, 0, 1, 1, 0, 0), (int[]){9, 2, 3, 4, 1}));
    OK(update_ghosts(a));
    OK(access(a, &block));
    REQUIRE((rank == 2) == (!block.data && block.hi[0] < block.lo[0]));
    for (int i = -2; block.data && i <= 2; i++)
        for (int j = -1; j <= 2; j++)
            REQUIRE(((int *)block.data)[i * block.stride[0] + j] ==
                    (j < 0 || j > 1 ? 0 : 1 + 2 * ((rank + i + 2) % 2) + j));
}

/* The host loop overwrites the block, but only after the library has read it. */
static void ghosts_within_a_host_loop(void)
{
    enum { LENGTH = 2000 };
    offload_ga made;
    struct offload_ga_block block;
    OK(create(&made, OFFLOAD_GA_LONG, 1, I(3 * LENGTH),
              &(struct offload_ga_layout){.ghosts = {1}, .periodic = {1}}));
    OK(access(made, &block));
    const offload_ga a = made;
    long *cells = block.data, sum = 0;
#pragma offload
    for (long k = 0; k < LENGTH; k++)
        cells[k] = k;
    for (int step = 0; step < 3; step++) {
        offload_ga_update_ghosts(a);
        sum += cells[-1];
        for (long k = 0; k < LENGTH; k++)
            cells[k] = step;
    }
    REQUIRE(sum == LENGTH);
}

/* Each rank's regions keep writing all but one column of its block, while the others accumulate
 * into that column and draw tickets from it. */
static void remote_updates_meet_regions(void)
{
    enum { ROWS = 16, COLUMNS = 64, ROUNDS = 40 };
    offload_ga a;
    struct offload_ga_block block;
    OK(create(&a, OFFLOAD_GA_LONG, 2, I(3 * ROWS, COLUMNS),
              &(struct offload_ga_layout){.grid = {3}}));
    OK(access(a, &block));
    long *cells = block.data, ones[3 * ROWS], tickets = 0, ticket, sum = 0;
    for (int k = 0; k < 3 * ROWS; k++)
        ones[k] = 1;
    for (int round = 0; round < ROUNDS; round++) {
#pragma offload
        for (int i = 0; i < ROWS; i++)
            for (int j = 1; j < COLUMNS; j++)
                cells[i * COLUMNS + j] += 2;
        OK(accumulate(a, I(2, 0), I(3 * ROWS - 1, 0), ones, NULL, NULL));
        OK(read_increment(a, I(1, 0), 1, &ticket));
        tickets += ticket;
    }
    OK(sync());
#pragma offload
    for (int k = 0; k < ROWS * COLUMNS; k++)
        sum += cells[k];
    MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(tickets == 3 * ROUNDS * (3 * ROUNDS - 1) / 2);
    REQUIRE(sum == ROUNDS * (ROWS * (COLUMNS - 1) * 2 + 3 * (ROWS - (rank == 0))));
}

/* Each block takes more than one message. */
static void large_operations(void)
{
    enum { COUNT = 3 * 1100000 };
    offload_ga a;
    OK(create(&a, OFFLOAD_GA_LONG, 1, I(COUNT), NULL));
    if (rank != 1)
        return;
    long *values = malloc(COUNT * sizeof *values), wrong = 0;
    for (long k = 0; k < COUNT; k++)
        values[k] = k;
    OK(put(a, I(0), I(COUNT - 1), values, NULL));
    OK(accumulate(a, I(0), I(COUNT - 1), values, NULL, &(long){2}));
    OK(get(a, I(0), I(COUNT - 1), values, NULL));
    for (long k = 0; k < COUNT; k++)
        wrong += values[k] != 3 * k;
    REQUIRE(wrong == 0);
    free(values);
}

/* The script checks the report: 100 elements come down, and 10 go up. */
static void only_the_patch_moves(void)
{
    enum { SIDE = 100 };
    offload_ga a;
    struct offload_ga_block block;
    OK(create(&a, OFFLOAD_GA_LONG, 2, I(3 * SIDE, SIDE), NULL));
    OK(access(a, &block));
    long *cells = block.data, patch[100], sum = 0;
#pragma offload
    for (long k = 0; k < SIDE * SIDE; k++)
        cells[k] = k;
    OK(sync());
    if (rank == 0) {
        OK(get(a, I(SIDE + 5, 20), I(SIDE + 14, 29), patch, NULL));
        REQUIRE(patch[0] == 520 && patch[99] == 1429);
        OK(put(a, I(2 * SIDE, 0), I(2 * SIDE, 9), patch, NULL));
    }
    OK(sync());
#pragma offload
    for (long k = 0; k < SIDE * SIDE; k++)
        sum += cells[k] - k;
    REQUIRE(sum == (rank == 2 ? 5200 : 0));
}

/* The owner goes on serving within MPI_Finalize. */
static void mpi_finalizes_the_library(void)
{
    offload_ga a;
    long before = -1;
    OK(init(MPI_COMM_WORLD));
    OK(create(&a, OFFLOAD_GA_LONG, 1, I(3), NULL));
    for (int k = 0; rank == 2 && k < 100; k++)
        OK(read_increment(a, I(0), 1, &before));
    REQUIRE(before == (rank == 2 ? 99 : -1));
    MPI_Finalize();
    FAILS(sync(), BAD_STATE, "not initialised");
}

int main(int argc, char **argv)
{
    int level;
    FAILS(init(MPI_COMM_WORLD), BAD_STATE, "MPI is not running");
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    FAILS(sync(), BAD_STATE, "not initialised");
    OK(init(MPI_COMM_WORLD));
    if (argc > 1) {
        only_the_patch_moves();
    } else {
        bad_calls_change_nothing();
        ghosts_wider_than_blocks();
        ghosts_within_a_host_loop();
        remote_updates_meet_regions();
        large_operations();
    }
    OK(finalize());
    mpi_finalizes_the_library();
    return 0;
}
