/* A function in another file updates in several steps: exactly as written if the memory is the
 * iteration's own, and atomically if not.
 * with: shared_updates/far.c
 * run: OFFLOAD_DEVICE=gpu
 */
#include <stdio.h>
#include <stdlib.h>

#include "shared_updates/far.h"

enum { N = 4000, BINS = 7 };

static struct node own[N], shared[BINS];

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
        residues[i % BINS] = (residues[i % BINS] + scramble(i)) % 101;
    }
    printf("%d %d\n", sums[3], residues[4]);
    for (int k = 0; k < BINS; k++)
        printf("%a %g %g %u\n", own[500 * k].weight, (double)shared[k].wave, shared[k].weight,
               shared[k].hits);
    return 0;
}
