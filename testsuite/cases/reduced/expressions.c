/* Reduced from random programs: expressions that were misread.  Under `auto`, the cost of checking
 * what a callee touches is weighed before anything else is known about the run.
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=auto OFFLOAD_THREADS=3
 * off gpu: only a GPU can check
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct row {
    unsigned *data;
};

static unsigned depth(unsigned n, unsigned x)
{
    return n ? depth(n - 1, x * 3 + 1) ^ n : x;
}

/* The bin changes from trip to trip, also after the row's address has been hoisted. */
static void bin_from_a_hoisted_row(const struct row *rows, int count, int columns)
{
    unsigned bins[13] = {0};
#pragma offload
    for (int i = count - 1; i > 0; i--)
        for (long j = 1; j <= columns - 1; j += 3)
            bins[(rows[1].data[j] << (unsigned)(i * columns + j) % 32) % 13] += 8;
    for (int k = 0; k < 13; k++)
        printf("%u ", bins[k]);
    puts("");
}

/* A call that has no effect may be made where the sequential loop skips it. */
static void logic_over_a_recursive_call(const unsigned *values, int count)
{
    int all = 1, any = 0;
#pragma offload
    for (int i = 0; i < count; i++) {
        all = all && depth(values[i] % 4, i) != 77;
        any = any || depth(2, values[i]) == 5;
    }
    printf("%d %d\n", all, any);
}

/* Both variables have a phi where `continue` and the test meet, and the test decides only one. */
static void minimum_after_continue(const unsigned *values, int count)
{
    unsigned sum = 0, best = -1;
    int at = -1;
#pragma offload
    for (int i = 0; i < count; i++) {
        if (i % 4 == 0)
            continue;
        sum += values[i];
        if (values[i] % 50 < best) {
            best = values[i] % 50;
            at = i;
        }
    }
    printf("%u %u %d\n", sum, best, at);
}

struct model {
    unsigned total, scale;
};

static unsigned scaled(const struct model *model, int n)
{
    return n ? scaled(model, n - 1) + model->scale : 0;
}

/* The callee reads the struct that holds the sum. */
static void sum_beside_what_a_callee_reads(struct model *model, int count)
{
#pragma offload
    for (int i = 0; i < count; i++)
        model->total += scaled(model, i % 5);
    printf("%u\n", model->total);
}

/* fmin replaces a NaN, in a CPU thread's copy of the array too. */
static void minima_from_nan(const unsigned *values, int count)
{
    double lows[4] = {NAN, NAN, NAN, NAN};
#pragma offload
    for (int i = 0; i < count; i++)
        lows[values[i] & 3] = fmin(lows[values[i] & 3], i);
    printf("%g %g\n", lows[0], lows[3]);
}

/* The CPU version is vectorised, with a comparison as the index of a gather. */
static void truth_as_an_index(const signed char *from, unsigned *to, short limit)
{
    static const unsigned primes[] = {2, 3};
#pragma offload
    for (int i = 0; i < 64; i++)
        to[2 * i + 1] = primes[from[i] < limit];
    printf("%u %u %u %u\n", to[1], to[3], to[9], to[21]);
}

static unsigned total;

/* The sum is a counter, whose step comes from a product that is above 2^63. */
static void step_from_a_large_product(unsigned scale, int count)
{
#pragma offload
    for (int i = 0; i < count; i++)
        total += (unsigned)(scale * 0x9e3779b97f4a7c15 >> 62);
    printf("%u\n", total);
}

/* GCC turns the test into i == 0. */
static void unsigned_counter_below_one(unsigned *values, unsigned stride)
{
#pragma offload
    for (unsigned i = 0; i < 1; i += stride)
        values[i] += 5;
    printf("%u %u\n", values[0], values[1]);
}

/* The second sum's step is the same in every trip, but it is no counter: it comes from data. */
static void sum_of_a_row_constant(const unsigned *weights, int columns)
{
    unsigned sums[3];
#pragma offload
    for (int i = 0; i < 3; i++) {
        unsigned sum = 0, step = weights[i];
        for (int j = 0; j < 700; j++)
            sum += weights[j % columns];
        for (int j = 0; j < 700; j++)
            sum += 3 * step;
        sums[i] = sum;
    }
    printf("%u %u\n", sums[0], sums[2]);
}

static void update_that_folds_away(unsigned *sums, int count)
{
#pragma offload
    for (int i = 0; i < count; i++)
        for (int j = 0; j < 9; j++)
            sums[j] += 0 * i;
    printf("%u\n", sums[8]);
}

#pragma GCC diagnostic ignored "-Wold-style-definition"

/* Without a prototype, its float is passed as a double. */
static float stepped(x, steps)
float x;
int steps;
{
    return steps ? stepped(x + 1, steps - 1) : x;
}

static void call_without_a_prototype(int count)
{
    double sum = 0;
#pragma offload
    for (int i = 0; i < count; i++)
        sum += stepped(i * 0.5, i % 4);
    printf("%g\n", sum);
}

int main(int argc, char **argv)
{
    int count = 300, columns = 19 + argc - !!argv;
    struct row *rows = calloc(count, sizeof *rows);
    for (int i = 0; i < count; i++) {
        rows[i].data = malloc(columns * sizeof *rows[i].data);
        for (int j = 0; j < columns; j++)
            rows[i].data[j] = (i * columns + j) * 53U + 1;
    }
    bin_from_a_hoisted_row(rows, count, columns);
    logic_over_a_recursive_call(rows[2].data, columns);
    unsigned_counter_below_one(rows[3].data, argc);
    minimum_after_continue(rows[4].data, columns);
    for (int again = 0; again < 2; again++)
        sum_beside_what_a_callee_reads(&(struct model){1, 3}, 200 * count);
    minima_from_nan(rows[5].data, columns);
    truth_as_an_index((signed char *)rows[6].data, (unsigned[128]){0}, (short)(argc + 2));
    step_from_a_large_product(argc + 2, count);
    sum_of_a_row_constant(rows[8].data, columns);
    update_that_folds_away(rows[7].data, count);
    call_without_a_prototype(count);
    return 0;
}
