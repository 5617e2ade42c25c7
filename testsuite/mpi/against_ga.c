/* Runs a seeded random sequence of operations through liboffload-ga and through Global Arrays, and
 * compares every result.  Here regions write the blocks and the buffers; there host code does.
 *
 * All ranks draw the same numbers.  Between two syncs, either one rank does anything, or all ranks
 * do things that commute.  Values are small whole numbers, so sums are exact in any order. */
#include <ga.h>
#include <macdecls.h>
#include <offload_ga.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIMS = OFFLOAD_GA_MAX_DIMS, EPOCHS = 24, LISTED = 9, ROOM = 1 << 17 };
enum action { GET, GATHER, ADD, SCATTER_ADD, INCREMENT, PUT, SCATTER, ACTIONS };
enum scalar { INT, LONG, FLOAT, DOUBLE };

static const struct type {
    enum offload_ga_type ours;
    int theirs, parts;
    enum scalar scalar;
    size_t size;
} types[] = {
    {OFFLOAD_GA_INT, C_INT, 1, INT, 4},
    {OFFLOAD_GA_LONG, C_LONG, 1, LONG, 8},
    {OFFLOAD_GA_FLOAT, C_FLOAT, 1, FLOAT, 4},
    {OFFLOAD_GA_DOUBLE, C_DBL, 1, DOUBLE, 8},
    {OFFLOAD_GA_FLOAT_COMPLEX, C_SCPL, 2, FLOAT, 8},
    {OFFLOAD_GA_DOUBLE_COMPLEX, C_DCPL, 2, DOUBLE, 16},
};

/* One array in both libraries. */
static struct {
    const struct type *type;
    int ndim, dims[DIMS], ghosts[DIMS], theirs;
    offload_ga ours;
} a;

static int rank, ranks;
static unsigned long seed, state, comparisons;
static char *ours, *theirs; /* buffers */

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define OK(call) REQUIRE(offload_ga_##call == OFFLOAD_GA_OK)

static void require(int holds, const char *text, int line)
{
    if (!holds) {
        printf("seed %lu, rank %d, line %d: %s (%s)\n", seed, rank, line, text, offload_ga_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static int draw(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)((state >> 33) % limit);
}

static void set(void *row, enum scalar scalar, long k, long value)
{
    if (scalar == INT)
        ((int *)row)[k] = (int)value;
    else if (scalar == LONG)
        ((long *)row)[k] = value;
    else if (scalar == FLOAT)
        ((float *)row)[k] = (float)value;
    else
        ((double *)row)[k] = (double)value;
}

static void fill_on_host(void *row, long count, long salt)
{
    for (long k = 0; k < count * a.type->parts; k++)
        set(row, a.type->scalar, k, (k + salt) % 7);
}

#define FILL(name, type)                                                                     \
    static void name(type *row, long count, long salt)                                       \
    {                                                                                        \
        _Pragma("offload") for (long k = 0; k < count; k++) row[k] = (type)((k + salt) % 7); \
    }
FILL(fill_int, int)
FILL(fill_long, long)
FILL(fill_float, float)
FILL(fill_double, double)

static void fill_in_region(void *row, long count, long salt)
{
    count *= a.type->parts;
    if (a.type->scalar == INT)
        fill_int(row, count, salt);
    else if (a.type->scalar == LONG)
        fill_long(row, count, salt);
    else if (a.type->scalar == FLOAT)
        fill_float(row, count, salt);
    else
        fill_double(row, count, salt);
}

/* Reads in a region, so that a stale copy on the device shows. */
__attribute__((noinline)) static unsigned long digest_in_region(const unsigned *words, long count)
{
    unsigned long digest = 0;
#pragma offload
    for (long k = 0; k < count; k++)
        digest += words[k] * (2UL * k + 1);
    return digest;
}

static void compare(const void *mine, const unsigned *wanted, long count)
{
    unsigned long digest = 0;
    long words = count * (long)a.type->size / 4;
    for (long k = 0; k < words; k++)
        digest += wanted[k] * (2UL * k + 1);
    REQUIRE(digest_in_region(mine, words) == digest);
    if (comparisons++ % 2) /* otherwise the data stays on the device */
        REQUIRE(memcmp(mine, wanted, 4 * words) == 0);
}

/* A call into Global Arrays would empty the device, and leave little to test. */
#define KEEPS_DEVICE(name) __attribute__((offload_arguments_only)) __typeof__(name) name
KEEPS_DEVICE(GA_Sync);
KEEPS_DEVICE(GA_Update_ghosts);
KEEPS_DEVICE(NGA_Get);
KEEPS_DEVICE(NGA_Put);
KEEPS_DEVICE(NGA_Acc);
KEEPS_DEVICE(NGA_Gather_flat);
KEEPS_DEVICE(NGA_Scatter_flat);
KEEPS_DEVICE(NGA_Scatter_acc_flat);
KEEPS_DEVICE(NGA_Read_inc);
KEEPS_DEVICE(NGA_Locate);
KEEPS_DEVICE(NGA_Access_ghosts);
KEEPS_DEVICE(NGA_Release_update_ghosts);
KEEPS_DEVICE(GA_Init_fence);
KEEPS_DEVICE(GA_Fence);

/* Global Arrays is given the distribution that offload_ga chose. */
static void create(int number)
{
    struct offload_ga_layout layout = {.periodic = {1, 1, 1, 1}};
    int64_t dims[DIMS], lo[DIMS], hi[DIMS];
    a.type = &types[number % 6];
    a.ndim = 1 + (number / 6 + number + (int)seed) % DIMS;
    for (int d = 0; d < a.ndim; d++) {
        dims[d] = a.dims[d] =
            2 * ranks + draw(a.ndim < 3 ? 30 : 2) - (a.ndim == 4 && d ? ranks : 0);
        layout.ghosts[d] = a.ghosts[d] = draw(a.ndim == 4 ? 2 : 3);
    }
    OK(create(&a.ours, a.type->ours, a.ndim, dims, &layout));
    int blocks[DIMS] = {0}, starts[DIMS * 8], count = 0;
    for (int d = 0; d < a.ndim; d++)
        for (int r = 0; r < ranks; r++) {
            OK(distribution(a.ours, r, lo, hi));
            if (!blocks[d] || lo[d] > starts[count - 1]) {
                starts[count++] = (int)lo[d];
                blocks[d]++;
            }
        }
    a.theirs =
        NGA_Create_ghosts_irreg(a.type->theirs, a.ndim, a.dims, a.ghosts, "a", blocks, starts);
    GA_Zero(a.theirs);
    for (int r = 0, their_lo[DIMS], their_hi[DIMS]; r < ranks; r++) {
        OK(distribution(a.ours, r, lo, hi));
        NGA_Distribution(a.theirs, r, their_lo, their_hi);
        for (int d = 0; d < a.ndim; d++)
            REQUIRE(lo[d] == their_lo[d] && hi[d] == their_hi[d]);
    }
}

/* Both blocks, from their first ghost cell.  Returns the number of cells. */
static long access_blocks(char **mine, char **other)
{
    struct offload_ga_block block;
    int dims[DIMS], ld[DIMS];
    OK(access(a.ours, &block));
    NGA_Access_ghosts(a.theirs, dims, other, ld);
    *mine = block.data;
    for (int d = 0; d < a.ndim; d++)
        *mine -= a.ghosts[d] * block.stride[d] * a.type->size;
    return dims[0] * block.stride[0];
}

static void use_patch(enum action action, int acts, int later, const void *scale)
{
    int64_t lo[DIMS], hi[DIMS], ld[DIMS];
    int their_lo[DIMS], their_hi[DIMS], their_ld[DIMS];
    long count = 1, salt = draw(7);
    for (int d = 0; d < a.ndim; d++) {
        lo[d] = their_lo[d] = draw(2) ? draw(a.dims[d]) : 0;
        hi[d] = their_hi[d] = their_lo[d] + draw(a.dims[d] - their_lo[d]);
        int extent = their_hi[d] - their_lo[d] + 1 + draw(2);
        count *= ld[(d + DIMS - 1) % DIMS] = their_ld[(d + DIMS - 1) % DIMS] = extent;
    }
    if (!acts)
        return;
    offload_ga_request request;
    fill_in_region(ours, count, salt);
    fill_on_host(theirs, count, salt);
    if (action == GET) {
        later ? OK(start_get(a.ours, lo, hi, ours, ld, &request))
              : OK(get(a.ours, lo, hi, ours, ld));
        NGA_Get(a.theirs, their_lo, their_hi, theirs, their_ld);
    } else if (action == PUT) {
        later ? OK(start_put(a.ours, lo, hi, ours, ld, &request))
              : OK(put(a.ours, lo, hi, ours, ld));
        NGA_Put(a.theirs, their_lo, their_hi, theirs, their_ld);
    } else {
        later ? OK(start_accumulate(a.ours, lo, hi, ours, ld, scale, &request))
              : OK(accumulate(a.ours, lo, hi, ours, ld, scale));
        NGA_Acc(a.theirs, their_lo, their_hi, theirs, their_ld, (void *)scale);
    }
    if (later)
        OK(wait(request));
    compare(ours, (unsigned *)theirs, count);
}

static void use_list(enum action action, int acts, int later, const void *scale)
{
    int64_t indices[LISTED * DIMS];
    int their_indices[LISTED * DIMS], count = 0, owner;
    for (int k = draw(LISTED); k >= 0; k--) {
        int *next = &their_indices[count * a.ndim], is_new = 1;
        for (int d = 0; d < a.ndim; d++)
            indices[count * a.ndim + d] = next[d] = draw(a.dims[d]);
        for (int earlier = 0; earlier < count; earlier++) /* Global Arrays orders no repeats */
            is_new &= memcmp(&their_indices[earlier * a.ndim], next, a.ndim * sizeof *next) != 0;
        count += is_new;
    }
    long salt = draw(7), before;
    if (!acts)
        return;
    OK(locate(a.ours, indices, &owner));
    REQUIRE(owner == NGA_Locate(a.theirs, their_indices));
    if (action == INCREMENT) {
        if (a.type->scalar > LONG)
            return;
        OK(read_increment(a.ours, indices, salt - 3, &before));
        long wanted = NGA_Read_inc(a.theirs, their_indices, salt - 3);
        REQUIRE(before == wanted || acts > 1);
        return;
    }
    offload_ga_request request;
    fill_in_region(ours, count, salt);
    fill_on_host(theirs, count, salt);
    if (action == GATHER) {
        later ? OK(start_gather(a.ours, count, indices, ours, &request))
              : OK(gather(a.ours, count, indices, ours));
        NGA_Gather_flat(a.theirs, theirs, their_indices, count);
    } else if (action == SCATTER) {
        later ? OK(start_scatter(a.ours, count, indices, ours, &request))
              : OK(scatter(a.ours, count, indices, ours));
        NGA_Scatter_flat(a.theirs, theirs, their_indices, count);
    } else {
        later ? OK(start_scatter_accumulate(a.ours, count, indices, ours, scale, &request))
              : OK(scatter_accumulate(a.ours, count, indices, ours, scale));
        NGA_Scatter_acc_flat(a.theirs, theirs, their_indices, count, (void *)scale);
    }
    for (int complete = !later; !complete;)
        OK(test(request, &complete));
    compare(ours, (unsigned *)theirs, count);
}

/* `acts` is 0 if it is another rank's turn, 1 if this rank acts alone, and 2 if others act too. */
static void operate(enum action action, int acts)
{
    double scale[2];
    int later = draw(2);
    fill_on_host(scale, 1, draw(3));
    GA_Init_fence();
    (action == GET || action == PUT || action == ADD ? use_patch : use_list)(action, acts, later,
                                                                             scale);
    GA_Fence();
}

static void run_epoch(void)
{
    char *mine, *other;
    int kind = draw(5), actor = draw(ranks), salt = draw(7);
    if (kind == 0) {
        long count = access_blocks(&mine, &other);
        fill_in_region(mine, count, salt + rank);
        fill_on_host(other, count, salt + rank);
        NGA_Release_update_ghosts(a.theirs);
    } else if (kind == 1) {
        OK(update_ghosts(a.ours));
        GA_Update_ghosts(a.theirs);
        long count = access_blocks(&mine, &other);
        compare(mine, (unsigned *)other, count);
        NGA_Release_update_ghosts(a.theirs);
    }
    for (int k = 0; kind > 1 && k < 2 * ranks; k++)
        if (kind == 2)
            operate(draw(ACTIONS), rank == actor);
        else
            operate(kind == 3 ? GET + draw(2) : ADD + draw(3), 2 * (rank == k % ranks));
    OK(sync());
    GA_Sync();
}

int main(int argc, char **argv)
{
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    REQUIRE(argc == 2 && ranks <= 4);
    state = seed = strtoul(argv[1], NULL, 10);
    GA_Initialize();
    REQUIRE(MA_init(C_DBL, 100000, 100000));
    OK(init(MPI_COMM_WORLD));
    ours = malloc(ROOM);
    theirs = malloc(ROOM);
    for (int number = 0; number < 12; number++) {
        create(number);
        for (int epoch = 0; epoch < EPOCHS; epoch++)
            run_epoch();
        int64_t lo[DIMS] = {0}, hi[DIMS];
        int their_lo[DIMS] = {0}, their_hi[DIMS], count = 1;
        for (int d = 0; d < a.ndim; d++) {
            hi[d] = their_hi[d] = a.dims[d] - 1;
            count *= a.dims[d];
        }
        OK(get(a.ours, lo, hi, ours, NULL));
        NGA_Get(a.theirs, their_lo, their_hi, theirs, a.dims + 1);
        compare(ours, (unsigned *)theirs, count);
        OK(destroy(a.ours));
        GA_Destroy(a.theirs);
    }
    if (rank == 0)
        printf("seed %lu: %lu comparisons on rank 0 were equal\n", seed, comparisons);
    OK(finalize());
    GA_Terminate();
    return MPI_Finalize();
}
