/* Every kind of region that can be split streams through a few granules of device memory.
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_MEMORY_LIMIT=14M OFFLOAD_THREADS=3
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_MEMORY_LIMIT=10M OFFLOAD_THREADS=1 OFFLOAD_CHUNKS=none
 * run: OFFLOAD_DEVICE=gpu SIM_MEMORY=13000000 OFFLOAD_THREADS=1
 * run: OFFLOAD_DEVICE=gpu SIM_GRANULE=65536 OFFLOAD_MEMORY_LIMIT=5M OFFLOAD_THREADS=2
 * report: cpu_iterations == 0 and peak_device_bytes <= 14 << 20
 * report: all(r["launches"] > r["runs"] for r in regions)
 */
#include <stdio.h>
#include <stdlib.h>

enum { RECORDS = 4000, BINS = 64 };

/* Wide, so that few iterations cover much memory. */
struct record {
    long value, other;
    struct record *partner;
    char padding[4072];
};

static long digest(const struct record *records)
{
    long sum = 0;
    for (int i = 0; i < RECORDS; i++)
        sum =
            (sum * 31 + records[i].value + 7 * records[i].other + records[i].padding[9]) % 1000003;
    return sum;
}

static void step(struct record *to, const struct record *from)
{
#pragma offload
    for (int i = 1; i < RECORDS - 1; i++)
        to[i].value = (from[i - 1].value + from[i + 1].value) % 1009;
}

static void arrays(struct record *a, struct record *b)
{
    step(b, a);
    step(a, b);

    long sum = 0, most = -1, last = -1, *bins = calloc(BINS, sizeof *bins);
    int at = -1;
#pragma offload
    for (int i = RECORDS - 1; i >= 0; i--) {
        sum += a[i].value;
        bins[a[i].value % BINS]++;
        if (a[i].value > most) {
            most = a[i].value;
            at = i;
        }
        if (a[i].value % 7 == 0) {
            a[i].other = i;
            last = i;
        }
    }
    printf("%ld %ld %d %ld %ld %ld\n", sum, most, at, last, bins[2], bins[BINS - 2]);

#pragma offload
    for (int i = 0; i < RECORDS; i++)
        a[i].partner = &b[RECORDS - 1 - i];
    printf("%ld %ld %td\n", digest(a), digest(b), a[5].partner - b);
    free(bins);
}

static void rows(void)
{
    struct record **table = malloc(RECORDS * sizeof *table);
    for (int i = 0; i < RECORDS; i++) {
        table[i] = calloc(1, sizeof **table);
        table[i]->value = i;
    }
#pragma offload
    for (int i = 0; i < RECORDS; i++)
        table[i]->other = table[i]->value * 3;
    long sum = 0;
    for (int i = 0; i < RECORDS; i++) {
        sum += table[i]->other * (i % 3);
        free(table[i]);
    }
    printf("%ld\n", sum);
    free(table);
}

int main(void)
{
    struct record *a = calloc(RECORDS, sizeof *a), *b = calloc(RECORDS, sizeof *b);
    for (int i = 0; i < RECORDS; i++) {
        a[i].value = i * 37 % 1009;
        a[i].padding[9] = (char)(i % 100);
    }
    arrays(a, b);
    free(a);
    free(b);
    rows();
    return 0;
}
