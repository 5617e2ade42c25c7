/* Code built without the plugin works on resident data between two regions, and nothing is copied.
 *
 * plain: plain/borrower.c
 * report: bytes_to_device == 0 and bytes_to_host < 100 and cpu_iterations == 0
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <offload.h>

enum { N = 5000 };

void copy_on_device(void *stream, void *to, const void *from, size_t bytes);

static void copy(int *to, int *from)
{
    size_t bytes = N * sizeof *to;
    void *lent_from = offload_lend(from, bytes, OFFLOAD_TO_READ);
    void *lent_to = offload_lend(to, bytes, OFFLOAD_TO_OVERWRITE);
    if (lent_from && lent_to)
        copy_on_device(offload_stream(), lent_to, lent_from, bytes);
    offload_reclaim();
    if (!lent_from || !lent_to)
        memcpy(to, from, bytes);
}

int main(void)
{
    int *a = malloc(N * sizeof *a), *b = malloc(N * sizeof *b);
    long sum = 0;
    for (int round = 1; round <= 2; round++) {
#pragma offload
        for (int i = 0; i < N; i++)
            a[i] = i * round;
        copy(b, a);
#pragma offload
        for (int i = 0; i < N; i++)
            sum += b[i];
    }
    offload_sync_range(&b[7], sizeof *b);
    printf("%ld %d\n", sum, b[7]);
    free(a);
    free(b);
    return 0;
}
