/* Loops that look parallel and are not.  None may leave the host, or draw a message.
 * flags: -O2 -fplugin-arg-offload-auto
 * report: gpu_iterations == 0
 */
#include <stdio.h>

enum { N = 600 };
static unsigned data[N * 8], seed = 1;

static void show(const char *name)
{
    unsigned hash = 0;
    for (int i = 0; i < N * 8; i++) {
        hash = hash * 31 + data[i];
        data[i] = (seed = seed * 1664525 + 1013904223) >> 20;
    }
    printf("%s %u\n", name, hash);
}

static void overlapping(unsigned *to, const unsigned *from, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[i] * 3 + 1;
}

static void short_stride(unsigned *a, int rows, int columns, int stride)
{
    for (int i = 0; i < rows; i++)
        for (int j = 1; j < columns; j++)
            a[i * stride + j] = a[i * stride + j - 1] * 5 + i;
}

static void zero_stride(unsigned *a, int n, int stride)
{
    for (int i = 0; i < n; i++)
        a[i * stride] = a[i * stride] * 7 + i;
}

static void wrap_around(unsigned *a, unsigned n)
{
    for (unsigned i = 0; i < n; i++)
        a[(i << 30) >> 30] = a[(i << 30) >> 30] * 3 + i;
    for (unsigned i = 0; i < n; i++)
        a[(unsigned char)i] = a[(unsigned char)i] * 3 + i;
}

static void near_shift(unsigned *a, int n, int shift)
{
    for (int i = 0; i < n; i++)
        a[i + shift] = a[i] * 3;
}

static void shared_rows(unsigned **rows, int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 1; j < 4; j++)
            rows[i][j] = rows[i][j - 1] * 3 + rows[i][j];
}

static void gather_from_self(unsigned short *to, const unsigned short *from, const int *at, int n)
{
    for (int i = 0; i < n; i++)
        to[i] = from[at[i] % 2] + 1;
}

static void two_updates_from_one_load(unsigned *h, int n)
{
    for (int i = 0; i < n; i++) {
        unsigned a = h[i % 3], b = h[i % 5];
        h[i % 3] = a + 1;
        h[i % 5] = b + 1;
    }
}

static int stops_reading(unsigned *const *p, int n)
{
    int ok = 1;
    for (int i = 0; i < n; i++)
        ok = ok && *p[i] == 12345;
    return ok;
}

static void stale_scratch(unsigned *a, int n, int filled)
{
    unsigned t[4] = {0};
    for (int i = 0; i < n; i++) {
        for (int j = 1; j < filled; j++)
            t[j] = t[j - 1] + a[i];
        a[i] = t[3];
        t[0] = a[i] * 3;
    }
}

int main(int argc, char **argv)
{
    static unsigned *rows[N];
    static int zeros[N];
    int n = argv[0] ? N - argc : 0;
    show("start");
    overlapping(data + 1, data, n);
    show("overlapping");
    short_stride(data, n, 8, 7);
    show("short stride");
    zero_stride(data, n, argc - 1);
    show("zero stride");
    wrap_around(data, n);
    show("wrap-around");
    near_shift(data, n, n - 1);
    show("near shift");
    for (int i = 0; i < n; i++)
        rows[i] = data + (seed = seed * 5 + 1) % 64;
    shared_rows(rows, n);
    show("shared rows");
    static unsigned short shorts[N];
    gather_from_self(shorts, shorts, zeros, n);
    two_updates_from_one_load(data, n);
    show("two updates");
    rows[n - 1] = NULL;
    printf("%d %d\n", stops_reading(rows, n), shorts[n - 1]);
    stale_scratch(data, n, 4);
    show("stale scratch");
    return 0;
}
