/* A function in another file updates in several steps: exactly as written if the memory is the
 * iteration's own, and atomically if not.
 * with: shared_updates/far.c
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid OFFLOAD_THREADS=1
 * run: OFFLOAD_DEVICE=cpu OFFLOAD_THREADS=3
 * off gpu: only a GPU can check
 */
#include <stdio.h>
#include <stdlib.h>

#include "shared_updates/far.h"

enum { N = 4000, BINS = 7 };

static struct node own[N], shared[BINS];

static int place[N], balance[N + 1], other[N];

static unsigned digest(const int *numbers)
{
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + numbers[i];
    return hash;
}

/* Whether an argument is the iteration's own depends on where the pointers lead. */
static void pass_on(int *to, int *from)
{
#pragma offload
    for (int i = 0; i < N; i++)
        transfer(&to[i], &from[i], i);
#pragma offload
    for (int i = 0; i < N; i++)
        transfer(&to[i], &from[place[i]], i);
    printf("%u\n", digest(to));
}

/* The loop's own code updates what other iterations pass. */
static void beside_calls(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        transfer(&balance[i], &other[i], 1);
        balance[place[i]] -= 3;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        transfer(&balance[place[i]], &other[i], 1);
        balance[i] -= 3;
    }
    static struct link ring[N];
    for (int i = 0; i < N; i++)
        ring[i].next = &ring[place[i]];
#pragma offload
    for (int i = 0; i < N; i++) {
        ring[i].force += i;
        push(&ring[i]);
    }
    printf("%u %d\n", digest(balance), ring[9].force);
}

static void restore(short *cell, int old)
{
    *cell = (old + overwrite(cell)) % 7;
}

static void put_opposite(short *pair, int *side, int value)
{
    flip(side);
    pair[*side] = value;
}

/* These only look like updates: the old value, or its address, dates from before a call. */
static void across_calls(void)
{
    static short cells[N][6];
    static int sides[N];
#pragma offload
    for (int i = 0; i < N; i++) {
        short *row = cells[place[i]];
        short next = row[2] + 1;
        overwrite(&row[2]);
        row[2] = next;
        int widened = row[3];
        overwrite(&row[3]);
        row[3] = widened + 2;
        struct {
            short value;
        } saved = {row[4]};
        overwrite(&row[4]);
        row[4] = saved.value + 3;
        restore(&row[5], row[5]);
        put_opposite(row, &sides[i], row[sides[i]] + 9);
    }
    for (int k = 0; k < 6; k++)
        printf("%d\n", cells[5][k]);
}

int main(void)
{
    for (int i = 0; i < N; i++)
        own[i].weight = 1.0 / (i + 1);
#pragma offload
    for (int i = 0; i < N; i++)
        visit(&own[i], i * 0.1, 1e-9 * i);
#pragma offload
    for (int i = 0; i < N; i++)
        visit(&shared[i * i % BINS], i, 0.5);
    /* Here the call comes between the load and the store. */
    int *sums = calloc(BINS, sizeof *sums), *residues = calloc(BINS, sizeof *residues);
#pragma offload
    for (int i = 0; i < N; i++) {
        sums[own[i].hits * i % BINS] = sums[own[i].hits * i % BINS] + scramble(i) - i;
        sums[i % BINS] = i % 2 ? sums[i % BINS] + 1 : sums[i % BINS] - scramble(i);
        residues[i % 3 ? own[i].hits % BINS : i % 2] ^= scramble(i);
    }
    printf("%d %d\n", sums[3], residues[1]);
    for (int k = 0; k < BINS; k++)
        printf("%a %g %g %u\n", own[500 * k].weight, (double)shared[k].wave, shared[k].weight,
               shared[k].hits);
    for (int i = 0; i < N; i++)
        place[i] = i * 7 % N;
    pass_on(balance, other);
    pass_on(balance, balance + 1);
    beside_calls();
    across_calls();
    return 0;
}
