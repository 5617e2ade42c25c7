/* Loops that nobody marked, and that an analysis once took for something simpler.
 * flags: -O2 -fplugin-arg-offload-auto
 * report: gpu_iterations > 0
 */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define APART __attribute__((noipa)) static

enum { N = 3000, WIDE = 5000 };
static int *out;
static int lengths[256];

static void show(const char *name, const void *memory, size_t size)
{
    unsigned hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const unsigned char *)memory)[i];
    printf("%s %u\n", name, hash);
}

APART int *counting(int n)
{
    int *values = malloc(n * sizeof *values);
    for (int i = 0; i < n; i++)
        values[i] = i * 7 % 1000;
    return values;
}

/* The loop's own test folds away, and the exit that is left leads elsewhere. */
APART int leaves_by_return(int n)
{
    int going = 1, i = 0;
    while (going) {
        if (i >= n)
            return 1;
        out[i] = i;
        i++;
    }
    return 2;
}

APART int truncated_minimum(const int *values, int n)
{
    unsigned char least = 200;
    for (int i = 0; i < n; i++)
        least = MIN(least, values[i] - 500);
    return least;
}

APART void narrow_in_place(float *to, const double *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = (float)from[i];
}

APART void high_bit_only(unsigned *cells)
{
    for (long i = 0; i < 30000; i++)
        cells[i & 1L << 32] = cells[i & 1L << 32] * 3 + (unsigned)i;
}

/* Interchanged, the load would sit beside the store, as if they were a sum. */
APART void loads_before_the_row(int rows, int columns, int *last, int (*grid)[WIDE])
{
    for (int i = 1; i < rows; i++) {
        int start = last[i];
        for (int j = 0; j < columns; j++) {
            last[i] = start + j;
            grid[i][j] = grid[i - 1][j] + 1;
        }
    }
}

/* The second sum is spelt as the first, but its loop changes what its next trip reads. */
APART void sums_twice(int *table, int n)
{
    for (int i = 0; i < n; i++) {
        int before = 0, after = 0, *row = table + i * 8, *end = row + 7;
        for (int *p = row; p < end; p++)
            before += p[0];
        for (int *p = row; p < end; p++) {
            after += p[0];
            p[1] = 0;
        }
        out[i] = before - after;
    }
}

/* The loop's guard cannot read the table beforehand. */
APART void makes_its_rows(int **table, int n)
{
    for (int **p = table; p < table + n - 1; p++) {
        p[1] = p[0] + 1;
        p[0][0] += 1;
    }
}

/* The estimate of the work reads the bound, and must find it. */
APART void bound_by_hash(unsigned hash)
{
    for (int i = 0; i < lengths[(uint8_t)hash]; i++)
        out[i] = i * 2;
}

/* It cannot convert this one. */
APART void bound_by_a_real(float limit)
{
    for (int i = 0; i < limit; i++)
        out[i] += 5;
}

static int ready;

static void *produce(void *unused)
{
    usleep(50000);
    out[0] = 77;
    __atomic_store_n(&ready, 1, __ATOMIC_RELEASE);
    return unused;
}

/* On a GPU it would wait for ever for its own copy of the flag. */
APART void waits_for_a_thread(int *to, int n)
{
    for (int i = 0; i < n; i++) {
        while (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) {
        }
        to[i] = out[0] + i;
    }
}

int main(void)
{
    out = counting(N);
    printf("%d %d\n", leaves_by_return(N), truncated_minimum(counting(N), N));

    double *reals = malloc(N * sizeof *reals);
    for (int i = 0; i < N; i++)
        reals[i] = i + 0.1;
    narrow_in_place((float *)reals, reals, N);
    show("narrowed", reals, N * sizeof(float));

    high_bit_only((unsigned *)out);
    loads_before_the_row(4, WIDE, out, calloc(4, sizeof(int[WIDE])));
    show("cells", out, 4 * sizeof *out);

    sums_twice(counting(N), N / 8);
    show("sums", out, N * sizeof *out);

    int **table = malloc(N * sizeof *table);
    for (int i = 0; i < N; i++)
        table[i] = out;
    table[0] = counting(N);
    makes_its_rows(table, N);
    show("rows", table[0], N * sizeof(int));

    lengths[0x78] = N;
    bound_by_hash(0x72345678);
    bound_by_a_real(N - 7.5F);
    show("hashed", out, N * sizeof *out);

    pthread_t producer;
    pthread_create(&producer, NULL, produce, NULL);
    waits_for_a_thread(table[0], N);
    pthread_join(producer, NULL);
    show("waited", table[0], N * sizeof(int));
    return 0;
}
