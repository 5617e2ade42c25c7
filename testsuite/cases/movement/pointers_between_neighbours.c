/* Where two arrays touch, the end of one is the start of the other.  Such a pointer must reach the
 * array that the program means.
 * flags: -O1 -fno-toplevel-reorder
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 256 };

static long before[N], middle[N], after[N], out[N + 1];
static int wanted[N + 1];

struct span {
    long *begin, *end;
};

#define APART static __attribute__((noipa)) void

APART read_backwards(const long *end, int n)
{
#pragma offload
    for (int i = 0; i <= n; i++)
        if (wanted[i])
            out[i] = end[-i];
}

APART write_backwards(long *end, int n)
{
#pragma offload
    for (int i = 0; i <= n; i++)
        if (wanted[i])
            end[-i] = i;
}

/* Most of the range that the bounds give is in the next array. */
APART read_tail(const long *end, int n, int tail)
{
#pragma offload
    for (int i = 0; i < n; i++)
        if (i * i < tail * tail)
            out[i] = end[i - tail];
}

APART read_from_one(const long *origin, int n)
{
#pragma offload
    for (int i = 0; i <= n; i++)
        if (wanted[i])
            out[i] = origin[i];
}

/* The origin is that of a larger array, of which this process holds a part. */
APART read_part(const long *origin, long first, int n, long step)
{
#pragma offload
    for (int i = 0; i <= n; i++)
        if (wanted[i])
            out[i] = origin[first + (i - 1) * step];
}

APART search_backwards(const long *end, int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        long k = 1;
        while (end[-k] % 50 != i % 50)
            k++;
        out[i] = k;
    }
}

APART walk_backwards(const long *end, int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        const long *at = end;
        while (*--at % 50 != i % 50) {
        }
        out[i] = *at;
    }
}

APART walk_spans(const struct span *spans, int n)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        const long *at = spans[i].end;
        while (*--at % 50 != i % 50) {
        }
        out[i] = *at;
    }
}

APART choose_ends(const long *one, const long *other, int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        out[i] = (wanted[i] ? one : other)[-1 - i];
}

static long last(const long *end, int k)
{
    return k > 0 ? last(end, k - 1) * last(end, k - 2) % 1000 : end[k - 1];
}

APART call_backwards(const long *end, int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        out[i] = last(end, i % 5);
}

static void show(const char *name)
{
    static int round;
    unsigned long digest = 0;
    round++;
    for (int i = 0; i < N; i++) {
        digest = digest * 31 + out[i] + middle[i];
        before[i] = after[i] = -1;
        middle[i] = i + round;
        wanted[i + 1] = 1;
    }
    printf("%s %lu\n", name, digest);
}

int main(void)
{
    static struct span spans[8];
    long *volatile origin = middle;
    for (int i = 0; i < 8; i++)
        spans[i] = (struct span){middle, middle + N};
    show("start");
    read_backwards(middle + N, N);
    show("read_backwards");
    write_backwards(middle + N, N);
    show("write_backwards");
    read_tail(middle + N, N, 3);
    show("read_tail");
    read_from_one(origin - 1, N);
    show("read_from_one");
    read_part(origin - (N - 1), N - 1, N, 1);
    show("read_part");
    long step = 8200, far = 1L << 30, *volatile large = calloc(N * step, sizeof(long));
    large[step] = 7;
    read_part(large - far, far, N, step);
    show("read_part, of more than 16 MiB");
    search_backwards(middle + N, N);
    show("search_backwards");
    walk_backwards(middle + N, N);
    show("walk_backwards");
    walk_spans(spans, 8);
    show("walk_spans");
    choose_ends(middle + N, middle + N, N);
    show("choose_ends");
    call_backwards(middle + N, N);
    show("call_backwards");
    return 0;
}
