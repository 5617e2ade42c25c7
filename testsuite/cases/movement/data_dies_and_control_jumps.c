/* Memory dies while the device has the only copy, and its addresses are used again.  Control leaves
 * by longjmp, fork and exit, and comes back from the C library.
 * flags: -O2
 * flags: -O0
 * with: parts/stages.c
 * run: OFFLOAD_DEVICE=gpu
 * stderr: a forked child cannot use the GPU
 * report: gpu_iterations > 0 and cpu_iterations == 5000
 */
#define _GNU_SOURCE
#include <search.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "offload.h"
#include "parts/stages.h"

enum { N = 5000 };

static int global[N];
static jmp_buf out;

/* Only the block's tail is on the device when it dies, pages away from its start. */
static void reuse(int n)
{
    int *dead = malloc(n * sizeof *dead), *fence = malloc(64);
    fill(dead + n - n / 4, n / 4, 1);
    free(dead);
    int *heir = calloc(n, sizeof *heir);
    offload_sync();
    printf("reuse %d %u\n", n, digest(heir, n));
    free(heir);
    free(fence);
}

static void resize(void)
{
    int n = 40, *a = malloc(n * sizeof *a);
    fill(a, n, 2);
    for (; n < 50000; n *= 6) {
        a = realloc(a, 6 * n * sizeof *a);
        fill(a + n, 5 * n, n);
        stir(a + n / 2, n);
    }
    a = realloc(a, 300 * sizeof *a);
    int *neighbour = calloc(N, sizeof *neighbour);
    stir(a, 300);
    printf("resize %u %u\n", digest(a, 300), digest(neighbour, N));
    free(neighbour);
    free(a);
}

static void remap(void)
{
    size_t size = 4 * 4096;
    int *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fill(pages, 4096, 3);
    pages = mremap(pages, size, 64 * size, MREMAP_MAYMOVE);
    stir(pages, 8192);
    madvise(pages, 4096, MADV_DONTNEED);
    stir(pages, 8192);
    printf("remap %u\n", digest(pages, 8192));
    munmap(pages, 64 * size);
}

static void dive(int *result, int depth)
{
    int local[N];
    fill(local, N, depth);
    shift(result, local, N);
    if (depth == 3)
        longjmp(out, 1);
    if (depth < 3)
        dive(result, depth + 1);
}

__attribute__((noinline)) static unsigned same_stack(void)
{
    int local[3 * N];
    memset(local, 1, sizeof local);
    stir(local, 3 * N);
    return digest(local, 3 * N);
}

static void jump(void)
{
    if (!setjmp(out))
        dive(global, 1);
    stir(global, N);
    printf("jump %u %u\n", same_stack(), digest(global, N));
}

static int by_global(const void *a, const void *b)
{
    stir(global + 100, 50);
    return global[*(const int *)a] - global[*(const int *)b];
}

static void visit(const void *node, VISIT order, int depth)
{
    if (order == leaf || order == postorder)
        fill(global + 200 + **(int *const *)node * 10, 10, depth);
}

static void call_back(void)
{
    static int keys[] = {5, 1, 4, 2, 3};
    void *tree = NULL;
    fill(global, N, 4);
    qsort(keys, 5, sizeof *keys, by_global);
    for (int k = 0; k < 5; k++)
        tsearch(&keys[k], &tree, by_global);
    twalk(tree, visit);
    printf("callbacks %u %u\n", digest(keys, 5), digest(global, N));
}

static void through_pipe(void)
{
    int ends[2];
    if (pipe(ends))
        exit(1);
    stir(global, N);
    ssize_t written = write(ends[1], global + 1000, 400);
    stir(global, N);
    ssize_t got = read(ends[0], global + 10, 4000);
    stir(global, N);
    printf("pipe %zd %zd %u\n", written, got, digest(global, N));
}

/* So many small reads that the runtime starts to take whole windows from the device. */
static void restore_checkpoint(void)
{
    FILE *file = tmpfile();
    size_t count = fwrite(global, sizeof *global, N, file);
    rewind(file);
    stir(global, N);
    for (int i = 0; i < N; i++)
        count += fread(&global[i], sizeof *global, 1, file);
    printf("checkpoint %zu %u\n", count, digest(global, N));
    fclose(file);
}

static void in_child(void)
{
    stir(global, N);
    fflush(stdout);
    if (fork() == 0) {
        stir(global, N);
        printf("child %u\n", digest(global, N));
        fflush(stdout);
        exit(0);
    }
    wait(NULL);
    shift(global, global + N / 2, N / 2);
}

static void at_exit(void)
{
    printf("handler %u\n", digest(global, N));
    stir(global, N);
}

__attribute__((destructor)) static void last(void)
{
    printf("destructor %u\n", digest(global, N));
}

int main(void)
{
    atexit(at_exit);
    for (int n = 8; n < 200000; n *= 5)
        reuse(n);
    resize();
    remap();
    jump();
    call_back();
    through_pipe();
    restore_checkpoint();
    in_child();
    exit(0);
}
