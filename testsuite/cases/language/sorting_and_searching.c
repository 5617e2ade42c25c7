/* qsort keeps equal keys in glibc's order, and makes its comparisons.  bsearch finds its match.
 * flags: -O2
 * flags: -O0
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 200, WIDTH = 23 };

struct item {
    short key, serial;
    char rest[37];
};

static struct item items[N][WIDTH];
static int start[N + 1], columns[N * WIDTH], found[N];
static const char *names[N][4];
static float medians[N];

static int by_key(const void *a, const void *b)
{
    return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

/* No order at all. */
static int erratic(const void *a, const void *b)
{
    return (*(const int *)a * 7 + *(const int *)b) % 3 - 1;
}

static int is_greater(const void *a, const void *b, void *sign)
{
    return *(const float *)a * *(float *)sign > *(const float *)b * *(float *)sign;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int main(void)
{
    static const char *const words[] = {"pear", "fig", "apple", "plum", "date"};
    for (int i = 0; i < N; i++) {
        start[i + 1] = start[i] + i % (WIDTH + 1);
        for (int k = 0; k < WIDTH; k++) {
            items[i][k] = (struct item){(short)((i + k * k) % 5), (short)k, ""};
            columns[i * WIDTH + k] = (i * 31 + k * 17) % 101;
            names[i][k % 4] = words[(i + k * k) % 5];
        }
    }
#pragma offload
    for (int i = 0; i < N; i++)
        qsort(columns + start[i], start[i + 1] - start[i], sizeof *columns, erratic);
#pragma offload
    for (int i = 0; i < N; i++)
        qsort(items[i], WIDTH, sizeof(struct item), by_key);
#pragma offload
    for (int i = 0; i < N; i++) {
        struct item wanted = {.key = (short)(i % 6)};
        const struct item *match = bsearch(&wanted, items[i], WIDTH, sizeof wanted, by_key);
        found[i] = match ? match->serial : -1;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        float window[9], sign = i % 2 ? 1 : -1;
        for (int k = 0; k < 9; k++)
            window[k] = (float)columns[i + k];
        qsort_r(window, 9, sizeof *window, is_greater, &sign);
        medians[i] = window[3];
    }
#pragma offload
    for (int i = 0; i < N; i++)
        qsort(names[i], 4, sizeof(char *), by_text);
    unsigned hashes[4] = {0};
    for (int i = 0; i < N; i++)
        for (int k = 0; k < WIDTH; k++) {
            hashes[0] = hashes[0] * 31 + columns[i * WIDTH + k];
            hashes[1] = hashes[1] * 31 + items[i][k].serial + found[i];
            hashes[2] = hashes[2] * 31 + (unsigned)medians[i];
            hashes[3] = hashes[3] * 31 + names[i][k % 4][1];
        }
    printf("%u %u %u %u\n", hashes[0], hashes[1], hashes[2], hashes[3]);
}
