/* Updates whose address or operand is computed twice, or that take several steps.
 * flags: -O2 -fplugin-arg-offload-report
 * off gpu: only a GPU (can check|runs iterations that share an element)
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

enum { N = 3000, BINS = 13 };

static int x[N], table[N], nearest[BINS], votes[BINS], highest[BINS];
static int *deepest;
static double chained[BINS], fused[BINS];
static unsigned by_choice[BINS], by_logic[BINS], by_search[BINS], by_call[BINS], lowest[BINS],
    chain[N + 1];

static __attribute__((pure)) int search(int value)
{
    int bin = 0;
    while (bin < BINS - 1 && table[bin] < value)
        bin++;
    return bin;
}

static __attribute__((pure)) int digits(int value)
{
    return value < 3 ? 0 : 1 + digits(value / 3);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        x[i] = i * 7919 % 1000 - 100;
        table[i] = i * 70;
    }
    deepest = calloc(BINS, sizeof *deepest);
    for (int k = 0; k < BINS; k++)
        lowest[k] = -1;
#pragma offload
    for (int i = 0; i < N; i++) {
        by_choice[x[i] < 0 ? 0 : table[x[i]] % BINS] += 3; /* note: atomic */
        by_logic[x[i] > 0 && table[x[i]] % 3 ? x[i] / 80
                 : x[i] < -50                ? 1
                                             : table[i] % 5] ^= i; /* note: atomic */
        by_search[search(x[i])] += 2;               /* note: atomic */
        by_call[digits(x[i])] += 2;                 /* note: atomic */
        if ((unsigned)i < lowest[x[i] < 0 ? 0 : x[i] / 80])
            lowest[x[i] < 0 ? 0 : x[i] / 80] = i; /* note: atomic */
        int *best = &nearest[i % 7], k = x[i] & 7;
        *best = MIN(*best, x[i] < 0 ? 99 : search(x[i]) - i % 9); /* note: atomic */
        chained[k] = chained[k] + x[i] - 2 * i;                   /* note: atomic */
        votes[k] = x[i] > 300 ? votes[k] + 1 : votes[k] - 2;      /* note: atomic */
        fused[k] = fma(x[i], 0.5, fused[k]);                      /* note: atomic */
        if (x[i] > deepest[digits(x[i]) + i % 2] && i % 3)
            deepest[digits(x[i]) + i % 2] = x[i]; /* note: atomic */
        if (x[i] > highest[k] && table[i] % 4)
            highest[k] = x[i]; /* note: atomic */
    }
    /* These differ in a test, in an arm, and in what a store has changed in between. */
#pragma offload
    for (int i = 0; i < N / 4; i++) {
        unsigned *own = chain + 4 * i;
        own[x[i] < 0 ? 0 : x[i] % 3] = own[x[i] < 9 ? 0 : x[i] % 3] + 1;
        own[x[i] < 0 ? 1 : x[i] % 3] += own[x[i] < 0 ? 2 : x[i] % 3] + 5;
        unsigned before = own[x[i] < 0 ? 0 : own[3] % 3];
        own[3] = i;
        own[x[i] < 0 ? 0 : own[3] % 3] = before + 7;
    }
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + chain[i];
    for (int k = 0; k < BINS; k++)
        printf("%u %u %u %u %u %u\n", by_choice[k], by_logic[k], by_search[k], by_call[k],
               lowest[k] + nearest[k], hash);
    for (int k = 0; k < BINS; k++)
        printf("%g %d %g %d\n", chained[k], votes[k], fused[k], highest[k] + deepest[k]);
    return 0;
}
