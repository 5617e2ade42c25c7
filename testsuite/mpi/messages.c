/* An ordinary MPI program.  Before each call a region changes all the data, and after it a region
 * sums it, so a guard that covers too little changes what is printed.  Each call touches a small
 * part of a large array, so one that covers too much shows in the report.
 *
 * A word as its argument chooses other calls, as main shows.  With a number it takes that many
 * steps of a stencil whose halos are columns. */
#include <assert.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "offload_mpi_abi.h"

#ifdef MPICH
#define ABI OFFLOAD_MPICH
#else
#define ABI OFFLOAD_OPEN_MPI
#endif

enum { RANKS = 3, ROW = 128, CELLS = ROW * ROW, TYPES = 14 };
#define WORLD MPI_COMM_WORLD
#define INT MPI_UNSIGNED

static unsigned *data, *in, *out;
static int rank, left, right;
static char record[8192], *record_end = record;

/* In plain.c, which has no guards. */
void plain_receive(void *buffer, int count, int source, MPI_Request *request);
void plain_wait(MPI_Request *request);
void plain_expose(void *memory, MPI_Aint bytes, MPI_Win *window);
void plain_add_first(void *from, void *to, int *count, MPI_Datatype *type);
extern unsigned *plain_data;

__attribute__((noinline)) static void stir(const char *after)
{
    unsigned *cells = data, sum = 0, salt = rank;
#pragma offload
    for (int k = 0; k < CELLS; k++) {
        sum += cells[k] * (2U * k + 1);
        cells[k] = cells[k] * 3 + k + salt;
    }
    record_end += snprintf(record_end, 64, "%d %s %u\n", rank, after, sum);
}

/* Writes all around column 1, as a solver's interior loop does while a halo is on its way. */
__attribute__((noinline)) static void work_around_column(void)
{
    unsigned *cells = data;
#pragma offload
    for (int i = 0; i < ROW; i++)
        for (int j = 2; j < ROW; j++)
            cells[i * ROW + j] += i + j;
}

#define CHECK(call, ...) (MPI_##call(__VA_ARGS__), stir(#call))

#define IS(name, value) assert(offload_mpi_constant(ABI, OFFLOAD_MPI_##name) == (intptr_t)(value))
#define SAME(name) IS(name, MPI_##name)

static void check_constants(void)
{
    IS(HANDLE_BYTES, sizeof(MPI_Request));
    IS(HANDLE_BYTES, sizeof(MPI_Datatype));
    IS(STATUS_BYTES, sizeof(MPI_Status));
    IS(DATATYPE_NULL, MPI_Type_c2f(MPI_DATATYPE_NULL));
    IS(COMM_NULL, MPI_Comm_c2f(MPI_COMM_NULL));
    IS(REQUEST_NULL, MPI_Request_c2f(MPI_REQUEST_NULL));
    IS(NO_OP, MPI_Op_c2f(MPI_NO_OP));
    SAME(PROC_NULL);
    SAME(IN_PLACE);
    SAME(ORDER_C);
    SAME(CART);
    SAME(GRAPH);
    SAME(DIST_GRAPH);
    SAME(COMBINER_NAMED);
    SAME(COMBINER_DUP);
    SAME(COMBINER_CONTIGUOUS);
    SAME(COMBINER_VECTOR);
    SAME(COMBINER_HVECTOR);
    SAME(COMBINER_INDEXED);
    SAME(COMBINER_HINDEXED);
    SAME(COMBINER_INDEXED_BLOCK);
    SAME(COMBINER_STRUCT);
    SAME(COMBINER_SUBARRAY);
    SAME(COMBINER_RESIZED);
    SAME(COMBINER_HINDEXED_BLOCK);
}

static void make_types(MPI_Datatype t[TYPES])
{
    int lengths[] = {2, 1, 3}, places[] = {90, 0, 33}, sizes[] = {4, 20, 32}, part[] = {2, 3, 2};
    int starts[] = {1, 2, 5};
    MPI_Aint bytes[] = {400, 8, 1000};
    MPI_Type_vector(8, 2, ROW, INT, &t[0]);
    MPI_Type_vector(4, 1, -40, INT, &t[1]);
    MPI_Type_create_hvector(3, 1, 12, t[0], &t[2]);
    MPI_Type_indexed(3, lengths, places, INT, &t[3]);
    MPI_Type_create_hindexed(3, lengths, bytes, INT, &t[4]);
    MPI_Type_create_indexed_block(3, 2, places, INT, &t[5]);
    MPI_Type_create_hindexed_block(3, 2, bytes, INT, &t[6]);
    MPI_Type_create_subarray(3, sizes, part, starts, MPI_ORDER_C, INT, &t[7]);
    MPI_Type_create_subarray(3, sizes, part, starts, MPI_ORDER_FORTRAN, INT, &t[8]);
    MPI_Type_create_resized(t[0], 0, 2 * sizeof *data, &t[9]);
    MPI_Type_contiguous(2, t[9], &t[10]);
    MPI_Type_create_struct(3, lengths, bytes, (MPI_Datatype[]){MPI_SHORT_INT, t[3], MPI_CHAR},
                           &t[11]);
    MPI_Type_dup(t[11], &t[12]);
    MPI_Datatype column; /* of a matrix that 20 of them fill */
    MPI_Type_vector(3, 1, 20, INT, &column);
    MPI_Type_create_resized(column, 0, sizeof *data, &column);
    MPI_Type_create_hvector(2, 20, 1000, column, &t[13]);
    for (int k = 0; k < TYPES; k++)
        MPI_Type_commit(&t[k]);
}

static void point_to_point(void)
{
    MPI_Datatype types[TYPES];
    MPI_Status status;
    make_types(types);
    for (int k = 0; k < TYPES; k++) {
        CHECK(Sendrecv, out, 2, types[k], right, 0, in, 2, types[k], left, 0, WORLD, &status);
        MPI_Type_free(&types[k]);
    }
    CHECK(Sendrecv_replace, in, 5, INT, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Send(out, 3, INT, right, 0, WORLD);
    CHECK(Recv, in, 20, INT, left, 0, WORLD, &status); /* a short message */
    CHECK(Sendrecv, data, CELLS, INT, MPI_PROC_NULL, 0, data, CELLS, INT, MPI_PROC_NULL, 0, WORLD,
          &status);
    int at = 8;
    CHECK(Pack, out, 4, INT, in, 100, &at, WORLD);
    CHECK(Unpack, in, 100, &at, out, 4, INT, WORLD);
}

static void requests(void)
{
    MPI_Datatype column;
    MPI_Request pair[2];
    MPI_Type_vector(ROW, 1, ROW, INT, &column);
    MPI_Type_commit(&column);
    for (int form = 0, done = 0, which; form < 3; form++) {
        MPI_Irecv(data + 1, 1, column, left, 0, WORLD, &pair[0]);
        work_around_column();
        MPI_Barrier(WORLD); /* so that the message arrives after the region's upload */
        MPI_Isend(data, 1, column, right, 0, WORLD, &pair[1]);
        while (form == 0 && !done)
            MPI_Testall(2, pair, &done, MPI_STATUSES_IGNORE);
        for (int k = 0; form == 1 && k < 2; k++)
            MPI_Waitany(2, pair, &which, MPI_STATUS_IGNORE);
        CHECK(Waitall, 2, pair, MPI_STATUSES_IGNORE);
    }
    MPI_Recv_init(data + 1, 1, column, left, 0, WORLD, &pair[0]);
    MPI_Send_init(data, 1, column, right, 0, WORLD, &pair[1]);
    MPI_Type_free(&column);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, pair);
        work_around_column();
        CHECK(Waitall, 2, pair, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);
    MPI_Iallreduce(data, data + ROW + 1, 1, INT, MPI_SUM, WORLD, pair);
    work_around_column();
    CHECK(Wait, pair, MPI_STATUS_IGNORE);
}

/* The buffer is the program's from the report on, though the request has yet to be waited for. */
static void use_before_the_wait(MPI_Request *request)
{
    for (int done = 0; !done;)
        MPI_Request_get_status(*request, &done, MPI_STATUS_IGNORE);
    stir("Request_get_status");
    CHECK(Wait, request, MPI_STATUS_IGNORE);
}

static void reported_requests(void)
{
    MPI_Request request;
    MPI_Iallreduce(data, data + ROW + 1, 1, INT, MPI_SUM, WORLD, &request);
    work_around_column();
    use_before_the_wait(&request);
    MPI_Ibcast(in, 7, INT, 1, WORLD, &request);
    use_before_the_wait(&request);
    MPI_Ialltoall(out, 4, INT, in, 4, INT, WORLD, &request);
    use_before_the_wait(&request);
}

static void collectives(MPI_Comm line)
{
    int counts[] = {2, 5, 3}, places[] = {40, 0, 20}, twos[] = {2, 2, 2}, bytes[] = {160, 0, 80};
    MPI_Datatype types[] = {INT, INT, INT};
    CHECK(Bcast, in, 7, INT, 1, WORLD);
    CHECK(Reduce, out, in, 7, INT, MPI_SUM, 1, WORLD);
    CHECK(Reduce, rank == 1 ? MPI_IN_PLACE : in, in, 7, INT, MPI_SUM, 1, WORLD);
    CHECK(Allreduce, MPI_IN_PLACE, in, 7, INT, MPI_BXOR, WORLD);
    CHECK(Scan, out, in, 7, INT, MPI_SUM, WORLD);
    CHECK(Exscan, out, in, 7, INT, MPI_SUM, WORLD);
    CHECK(Reduce_scatter, out, in, counts, INT, MPI_SUM, WORLD);
    CHECK(Reduce_scatter_block, out, in, 4, INT, MPI_SUM, WORLD);
    CHECK(Gather, out, 4, INT, in, 4, INT, 2, WORLD);
    CHECK(Gatherv, rank == 2 ? MPI_IN_PLACE : out, counts[rank], INT, in, counts, places, INT, 2,
          WORLD);
    CHECK(Scatter, out, 4, INT, rank == 0 ? MPI_IN_PLACE : in, 4, INT, 0, WORLD);
    CHECK(Scatterv, out, counts, places, INT, in, 5, INT, 0, WORLD); /* 5 at most */
    CHECK(Allgather, MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 4, INT, WORLD);
    CHECK(Allgatherv, out, counts[rank], INT, in, counts, places, INT, WORLD);
    CHECK(Alltoall, MPI_IN_PLACE, 0, INT, in, 4, INT, WORLD);
    CHECK(Alltoallv, out, twos, places, INT, in, twos, places, INT, WORLD);
    CHECK(Alltoallw, out, twos, bytes, types, in, twos, bytes, types, WORLD);
    CHECK(Neighbor_allgather, out, 4, INT, in, 4, INT, line);
    CHECK(Neighbor_allgatherv, out, 2, INT, in, twos, places, INT, line);
    CHECK(Neighbor_alltoall, out, 4, INT, in, 4, INT, line);
    CHECK(Neighbor_alltoallv, out, twos, places, INT, in, twos, places, INT, line);
    CHECK(Neighbor_alltoallw, out, twos, (MPI_Aint[]){160, 0}, types, in, twos, (MPI_Aint[]){0, 80},
          types, line);
}

/* The second receive has no guards, and gets the first one's handle. */
static void reuse_a_handle(bool guard_sees_end)
{
    MPI_Request request;
    MPI_Irecv(in, 1, INT, left, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    MPI_Send(out, 1, INT, right, 0, WORLD);
    if (guard_sees_end)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    else
        plain_wait(&request);
    MPI_Barrier(WORLD);
    plain_receive(data + ROW + 1, 1, left, &request);
    work_around_column();
    MPI_Barrier(WORLD);
    MPI_Send(out, 1, INT, right, 0, WORLD);
    CHECK(Wait, &request, MPI_STATUS_IGNORE);
}

#ifdef PLAIN_FREES
void plain_replace(void *buffer, int source, MPI_Request *request);

/* Code without guards frees a persistent request, and makes one with its handle. */
static void reuse_a_persistent_handle(void)
{
    MPI_Request request;
    MPI_Recv_init(in, 1, INT, left, 0, WORLD, &request);
    plain_replace(data + ROW + 1, left, &request);
    stir("plain_replace");
    MPI_Start(&request);
    MPI_Barrier(WORLD);
    MPI_Send(out, 1, INT, right, 0, WORLD);
    CHECK(Wait, &request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}
#endif

static void reuse_handles(void)
{
#ifdef PLAIN_FREES
    reuse_a_persistent_handle();
#endif
    reuse_a_handle(true);
    reuse_a_handle(false);
}

/* Under MPICH, a program that can make a window empties the device at each call. */
#ifndef NO_WINDOWS
static void put_between_barriers(MPI_Win window)
{
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window);
        MPI_Put(out, 4, INT, 1, 9, 4, INT, window);
        MPI_Win_unlock(1, window);
    }
    CHECK(Barrier, WORLD);
    CHECK(Win_free, &window);
}

static void use_a_library_window(void)
{
    MPI_Win window;
    plain_expose(data, CELLS * sizeof *data, &window);
    stir("plain_expose");
    put_between_barriers(window);
}

static void beyond_the_guards(void)
{
    reuse_handles();

#if MPI_VERSION >= 4
    MPI_Datatype large, pair;
    MPI_Type_vector_c(8, 2, ROW, INT, &large);
    MPI_Type_vector(2, 1, 2, large, &pair);
    MPI_Type_commit(&pair);
    stir("Type_vector_c");
    CHECK(Sendrecv, out, 1, pair, right, 0, in, 1, pair, left, 0, WORLD, MPI_STATUS_IGNORE);
#endif

    MPI_Op op;
    plain_data = data;
    MPI_Op_create(plain_add_first, 0, &op);
    stir("Op_create");
    CHECK(Allreduce, out, in, 1, INT, op, WORLD);

    MPI_Win window;
    CHECK(Win_create, data, CELLS * sizeof *data, sizeof *data, MPI_INFO_NULL, WORLD, &window);
    put_between_barriers(window);
}
#endif

static void *take_turns(void *number)
{
    int own = number != NULL;
    for (int turn = 0; turn < 3; turn++) {
        if (own || turn)
            MPI_Recv(NULL, 0, INT, rank, own, WORLD, MPI_STATUS_IGNORE);
        stir("a turn");
        MPI_Send(NULL, 0, INT, rank, !own, WORLD);
    }
    if (!own)
        CHECK(Recv, NULL, 0, INT, rank, own, WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

/* Nothing but messages orders the two threads. */
static void pass_data_between_threads(void)
{
    pthread_t other;
    pthread_create(&other, NULL, take_turns, &rank);
    take_turns(NULL);
    pthread_join(other, NULL);
}

/* Each receive begins before the last one has been waited for. */
static void overlap_requests(void)
{
    enum { STEPS = 12 };
    MPI_Request receives[2], none = MPI_REQUEST_NULL;
    MPI_Irecv(data + 1, 1, INT, left, 0, WORLD, &receives[0]);
    plain_wait(&none);
    for (int t = 0; t < STEPS; t++) {
        work_around_column();
        if (t + 1 < STEPS)
            MPI_Irecv(data + (t + 1) * ROW + 1, 1, INT, left, 0, WORLD, &receives[(t + 1) % 2]);
        MPI_Send(out, 1, INT, right, 0, WORLD);
        MPI_Wait(&receives[t % 2], MPI_STATUS_IGNORE);
    }
    stir("overlapped");
}

static void solve(int steps)
{
    static unsigned grids[2][ROW][ROW];
    MPI_Datatype column;
    MPI_Type_vector(ROW - 2, 1, ROW, INT, &column);
    MPI_Type_commit(&column);
    for (int t = 0; t < steps; t++) {
        unsigned(*old)[ROW] = grids[t % 2], (*new)[ROW] = grids[1 - t % 2], sum = 0, salt = rank;
        MPI_Request halos[4];
        MPI_Irecv(&old[1][0], 1, column, left, 0, WORLD, &halos[0]);
        MPI_Irecv(&old[1][ROW - 1], 1, column, right, 1, WORLD, &halos[1]);
        MPI_Isend(&old[1][ROW - 2], 1, column, right, 0, WORLD, &halos[2]);
        MPI_Isend(&old[1][1], 1, column, left, 1, WORLD, &halos[3]);
        MPI_Waitall(4, halos, MPI_STATUSES_IGNORE);
#pragma offload
        for (int i = 1; i < ROW - 1; i++)
            for (int j = 1; j < ROW - 1; j++) {
                new[i][j] =
                    old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + 3 * old[i][j + 1] + salt;
                sum += new[i][j];
            }
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, INT, MPI_SUM, WORLD);
        record_end += snprintf(record_end, 64, "%u\n", sum);
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    bool has_threads = strcmp(mode, "threads") == 0;
    int level;
    MPI_Init_thread(&argc, &argv, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    check_constants();
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
    MPI_Comm_rank(WORLD, &rank);
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    data = calloc(CELLS, sizeof *data);
    out = data + 1000;
    in = data + CELLS / 2;
    stir("start");
    if (atoi(mode)) {
        solve(atoi(mode));
    } else if (has_threads) {
        pass_data_between_threads();
    } else if (strcmp(mode, "reuse") == 0) {
        reuse_handles();
    } else if (strcmp(mode, "overlapped") == 0) {
        overlap_requests();
#ifndef NO_WINDOWS
    } else if (strcmp(mode, "window") == 0) {
        use_a_library_window();
    } else if (strcmp(mode, "beyond") == 0) {
        beyond_the_guards();
#endif
    } else {
        point_to_point();
        requests();
        reported_requests();
        collectives(line);
    }
    free(data);
    static char all[RANKS][sizeof record];
    MPI_Gather(record, sizeof record, MPI_CHAR, all, sizeof record, MPI_CHAR, 0, WORLD);
    for (int k = 0; rank == 0 && k < RANKS; k++)
        fputs(all[k], stdout);
    return MPI_Finalize();
}
