/* A library that starts before the runtime.  Like tcmalloc, it packs blocks of 8 bytes into memory
 * from sbrk; like OpenBLAS, it has a fork handler that allocates. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { CELLS = 4096 };

static long *cells;
static atomic_int taken;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's names
void *__libc_malloc(size_t size);
void __libc_free(void *block);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void *malloc(size_t size)
{
    int number = cells && size == sizeof *cells ? taken++ : CELLS;
    return number < CELLS ? &cells[number] : __libc_malloc(size);
}

void free(void *block)
{
    if (!cells || (long *)block < cells || (long *)block >= cells + CELLS)
        __libc_free(block);
}

static void allocate(void)
{
    void *volatile block = calloc(1, 5000);
    free(block);
}

__attribute__((constructor)) static void start(void)
{
    if (getenv("TINY_BLOCKS"))
        cells = sbrk(CELLS * sizeof *cells);
    pthread_atfork(allocate, allocate, allocate);
}
