/* madvise splits a mapping inside an array, as it does in every large NumPy array.
 *
 * run: OFFLOAD_DEVICE=gpu
 */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>

enum { PAGE = 4096, BYTES = 4 * PAGE, N = BYTES / sizeof(int) };

static int from[N];

int main(void)
{
    char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages + PAGE, BYTES - PAGE, MADV_DONTDUMP);
    int *values = (int *)pages;
    for (int i = 0; i < N; i++)
        values[i] = from[i] = i * 7 % N;
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += values[from[i]];
    printf("%ld\n", sum);
    return 0;
}
