/* The particle-particle ladder of coupled-cluster theory, a blocked tensor contraction:
 *
 *     R[i,j,a,b] += 1/2 sum over c,d of T[i,j,c,d] V[a,b,c,d]
 *
 * A task is one tile of each of a, b and c.  Ranks take tasks from a shared counter, get the
 * operands, multiply them in a region, and accumulate the product.  While one pair of operands is
 * being multiplied, the next is on its way.
 *
 *     mpicc -O2 -fplugin=offload.so contraction.c -o contraction -loffload-ga -loffload -lm
 *     mpirun -np 4 ./contraction OCCUPIED VIRTUAL TILE [check]
 *
 * With `check`, rank 0 also does the contraction alone and compares every element.
 */
#include <math.h>
#include <offload_ga.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct problem {
    long occupied, virtual, tile, tiles;
    offload_ga t, v, r, counter;
};

struct span {
    long lo, hi;
};

/* T[:, :, c, d] and V[a, b, c, d] for one tile of d. */
struct operands {
    double *t, *v;
    long depth;
    offload_ga_request requests[2];
};

static void require(int status)
{
    if (status != OFFLOAD_GA_OK) {
        fprintf(stderr, "%s\n", offload_ga_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static double *allocate(long count)
{
    double *values = malloc(count * sizeof *values);
    if (!values) {
        fprintf(stderr, "there is no memory for %ld values\n", count);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return values;
}

static double element(long seed, long p, long q, long r, long s)
{
    return (double)((seed + 3 * p + 5 * q + 7 * r + 11 * s + p * s) % 23 - 11) / 23;
}

/* Each rank fills its own block, on its GPU. */
static offload_ga make_tensor(long outer, long inner, long seed)
{
    offload_ga tensor;
    struct offload_ga_block block;
    require(offload_ga_create(&tensor, OFFLOAD_GA_DOUBLE, 4,
                              (int64_t[]){outer, outer, inner, inner}, NULL));
    require(offload_ga_access(tensor, &block));
    double *values = block.data;
    long count = block.data ? (block.hi[0] - block.lo[0] + 1) * block.stride[0] : 0;
#pragma offload
    for (long k = 0; k < count; k++)
        values[k] = element(seed, block.lo[0] + k / block.stride[0],
                            block.lo[1] + k % block.stride[0] / block.stride[1],
                            block.lo[2] + k % block.stride[1] / block.stride[2],
                            block.lo[3] + k % block.stride[2]);
    return tensor;
}

static struct span tile_at(const struct problem *p, long number)
{
    long end = (number + 1) * p->tile;
    return (struct span){number * p->tile, (end < p->virtual ? end : p->virtual) - 1};
}

static long length(struct span span)
{
    return span.hi - span.lo + 1;
}

static void start_fetch(const struct problem *p, const struct span abc[3], struct span d,
                        struct operands *into)
{
    long last = p->occupied - 1;
    into->depth = length(abc[2]) * length(d);
    require(offload_ga_start_get(p->t, (int64_t[]){0, 0, abc[2].lo, d.lo},
                                 (int64_t[]){last, last, abc[2].hi, d.hi}, into->t, NULL,
                                 &into->requests[0]));
    require(offload_ga_start_get(p->v, (int64_t[]){abc[0].lo, abc[1].lo, abc[2].lo, d.lo},
                                 (int64_t[]){abc[0].hi, abc[1].hi, abc[2].hi, d.hi}, into->v, NULL,
                                 &into->requests[1]));
}

static void multiply(double *product, const double *t, const double *v, long rows, long columns,
                     long depth, int is_first)
{
#pragma offload
    for (long ij = 0; ij < rows; ij++)
        for (long ab = 0; ab < columns; ab++) {
            double sum = is_first ? 0 : product[ij * columns + ab];
            for (long cd = 0; cd < depth; cd++)
                sum += t[ij * depth + cd] * v[ab * depth + cd];
            product[ij * columns + ab] = sum;
        }
}

static void do_task(const struct problem *p, long task, struct operands pair[2], double *product)
{
    struct span abc[3] = {tile_at(p, task / p->tiles / p->tiles),
                          tile_at(p, task / p->tiles % p->tiles), tile_at(p, task % p->tiles)};
    start_fetch(p, abc, tile_at(p, 0), &pair[0]);
    for (long d = 0; d < p->tiles; d++) {
        struct operands *now = &pair[d % 2];
        if (d + 1 < p->tiles)
            start_fetch(p, abc, tile_at(p, d + 1), &pair[1 - d % 2]);
        require(offload_ga_wait(now->requests[0]));
        require(offload_ga_wait(now->requests[1]));
        multiply(product, now->t, now->v, p->occupied * p->occupied,
                 length(abc[0]) * length(abc[1]), now->depth, d == 0);
    }
    long last = p->occupied - 1;
    require(offload_ga_accumulate(p->r, (int64_t[]){0, 0, abc[0].lo, abc[1].lo},
                                  (int64_t[]){last, last, abc[0].hi, abc[1].hi}, product, NULL,
                                  &(double){0.5}));
}

static void contract(const struct problem *p)
{
    long pairs = p->occupied * p->occupied, square = p->tile * p->tile;
    struct operands pair[2];
    for (int k = 0; k < 2; k++)
        pair[k] = (struct operands){.t = allocate(pairs * square), .v = allocate(square * square)};
    double *product = allocate(pairs * square);
    for (;;) {
        long task;
        require(offload_ga_read_increment(p->counter, (int64_t[]){0}, 1, &task));
        if (task >= p->tiles * p->tiles * p->tiles)
            break;
        do_task(p, task, pair, product);
    }
    for (int k = 0; k < 2; k++) {
        free(pair[k].t);
        free(pair[k].v);
    }
    free(product);
}

static long count_wrong_elements(const struct problem *p)
{
    long o = p->occupied, v = p->virtual, wrong = 0;
    double *result = allocate(o * o * v * v);
    require(offload_ga_get(p->r, (int64_t[]){0, 0, 0, 0}, (int64_t[]){o - 1, o - 1, v - 1, v - 1},
                           result, NULL));
    for (long k = 0; k < o * o * v * v; k++) {
        long i = k / (o * v * v), j = k / (v * v) % o, a = k / v % v, b = k % v;
        double wanted = element(3, i, j, a, b);
        for (long c = 0; c < v; c++)
            for (long d = 0; d < v; d++)
                wanted += 0.5 * element(1, i, j, c, d) * element(2, a, b, c, d);
        wrong += !(fabs(result[k] - wanted) <= 1e-14 * (double)(v * v));
    }
    free(result);
    return wrong;
}

int main(int argc, char **argv)
{
    struct problem p = {0};
    if (argc > 3)
        p = (struct problem){
            .occupied = atol(argv[1]), .virtual = atol(argv[2]), .tile = atol(argv[3])};
    if (p.occupied < 1 || p.tile < 1 || p.virtual < p.tile ||
        (argc > 4 && strcmp(argv[4], "check") != 0)) {
        fprintf(stderr, "usage: %s OCCUPIED VIRTUAL TILE [check], with TILE <= VIRTUAL\n", *argv);
        return 2;
    }
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    require(offload_ga_init(MPI_COMM_WORLD));
    p.tiles = (p.virtual + p.tile - 1) / p.tile;
    p.t = make_tensor(p.occupied, p.virtual, 1);
    p.v = make_tensor(p.virtual, p.virtual, 2);
    p.r = make_tensor(p.occupied, p.virtual, 3);
    require(offload_ga_create(&p.counter, OFFLOAD_GA_LONG, 1, (int64_t[]){1}, NULL));

    require(offload_ga_sync());
    double start = MPI_Wtime();
    contract(&p);
    require(offload_ga_sync());

    long wrong = 0;
    if (rank == 0) {
        printf("%ld tasks in %.3f s\n", p.tiles * p.tiles * p.tiles, MPI_Wtime() - start);
        if (argc > 4) {
            wrong = count_wrong_elements(&p);
            printf("%ld of %ld values differ from the sequential result\n", wrong,
                   p.occupied * p.occupied * p.virtual * p.virtual);
        }
    }
    require(offload_ga_finalize());
    MPI_Finalize();
    return wrong != 0;
}
