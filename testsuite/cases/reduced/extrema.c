/* Minima and maxima whose types or tests decide whether the order of the iterations matters.
 * report: gpu_iterations == 7 * 3000 + 10 and cpu_iterations == 2 * 3000
 */
#include <stdio.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))

enum { N = 3000, ROWS = 10, COLUMNS = N / ROWS };
static int first[N], second[N], links[N];
static unsigned sizes[N];
static double costs[N];

/* C compares an int with an unsigned as unsigned, so -1 is the greatest. */
static void compared_as_unsigned(void)
{
    int least = -1, smallest = -1, at = -1, lowest = -1;
#pragma offload
    for (int i = 0; i < N; i++)
        least = MIN(least, sizes[i]);
#pragma offload
    for (int i = 0; i < N; i++)
        if (sizes[i] < smallest) {
            smallest = sizes[i];
            at = i;
        }
#pragma offload
    for (int i = 0; i < N; i++)
        lowest = MIN(lowest, (size_t)sizes[i]);
    printf("%d %d %d %d\n", least, smallest, at, lowest);
}

/* 0.1 rounds up to a float, and so beats itself as a minimum; 0.7 rounds down. */
#define ROUNDED(start, relation, offset)                                                    \
    do {                                                                                    \
        float best = start;                                                                 \
        int at = -1;                                                                        \
        _Pragma("offload") for (int i = 0; i < N; i++) if (costs[i] + offset relation best) \
            best = costs[i] + offset,                                                       \
            at = i;                                                                         \
        printf("%g at %d\n", best, at);                                                     \
    } while (0)

static void rounded_when_assigned(void)
{
    ROUNDED(99, <, 0.1);
    ROUNDED(99, <, 0.7);
    ROUNDED(99, <=, 0.7);
    ROUNDED(-1, >, -8.3);
}

static void tests_decide_more(void)
{
    int least = 1 << 30, capped = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (first[i] < least) /* warning: may read the value of .least. */
            least = first[i];
        else if (second[i] < least)
            least = second[i];
#pragma offload
    for (int i = 0; i < N; i++)
        if (first[i] > capped && capped < 500) /* warning: may read the value of .capped. */
            capped = first[i];
    printf("%d %d\n", least, capped);
}

/* What follows a row's -1 is no index, and a thread that started there would take it for one. */
static void stops_reading(const int *values)
{
    int valid[ROWS];
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        int ok = 1;
        for (int j = i * COLUMNS; j < (i + 1) * COLUMNS; j++)
            ok = ok && links[j] >= 0 && values[links[j]] >= 0;
        valid[i] = ok;
    }
    printf("%d %d\n", valid[0], valid[ROWS - 1]);
}

int main(void)
{
    unsigned seed = 1;
    for (int i = 0; i < N; i++) {
        sizes[i] = (seed = seed * 1664525 + 1013904223) >> 8;
        first[i] = (int)(sizes[i] % 1000);
        second[i] = i % 1000 ? 2000 : -i;
        costs[i] = sizes[i] % 10;
        links[i] = i % COLUMNS < 5 ? i : i % COLUMNS == 5 ? -1 : 1 << 30;
    }
    compared_as_unsigned();
    rounded_when_assigned();
    tests_decide_more();
    stops_reading(first);
    return 0;
}
