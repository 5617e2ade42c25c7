/* A function with no region has the device copy or fill one of its local arrays, and then uses it.
 * flags: -O2
 * flags: -O0
 */
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { N = 16384 };
static int source[N];

static void refresh(int step)
{
#pragma offload
    for (int i = 0; i < N; i++)
        source[i] = i + step;
}

static APART int reads(int n, int k)
{
    int own[N];
    memcpy(own, source, n * sizeof *own);
    return own[k];
}

static APART void fetch(int *to, int n)
{
    memcpy(to, source, n * sizeof *to);
}

static APART int has_a_helper_copy(int n, int k)
{
    int own[N];
    fetch(own, n);
    return own[k];
}

static APART int writes_between_copies(int n, int k)
{
    int own[N];
    memcpy(own, source, n * sizeof *own);
    own[k] = -5;
    memcpy(source, own, n * sizeof *own);
    return source[k];
}

static APART __attribute__((pure)) int is_pure(int n, int k)
{
    int own[N];
    memcpy(own, source, n * sizeof *own);
    return own[k];
}

static APART int copies_by_a_loop(int n, int k)
{
    int own[N];
    for (int i = 0; i < n; i++)
        own[i] = source[i];
    memset(own, 0, n / 4 * sizeof *own);
    return own[k] + own[1];
}

int main(int argc, char **argv)
{
    (void)argv;
    int (*const ways[])(int, int) = {reads, has_a_helper_copy, writes_between_copies, is_pure,
                                     copies_by_a_loop};
    for (int way = 0; way < 5; way++) {
        refresh(100 * way + 1);
        printf("%d\n", ways[way](N * argc, 9000 * argc));
    }
    return 0;
}
