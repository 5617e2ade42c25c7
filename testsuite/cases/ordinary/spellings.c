/* Common spellings that take a step to become scans, appends, reductions or stops. */
#include <math.h>
#include <stdlib.h>

#include "digest.h"

enum { N = 1500 };
static int a[N], b[2 * N], starts[N + 1];

static void refill(void)
{
    SHOW(a), SHOW(b);
    for (int i = 0; i < N; i++)
        a[i] = (int)(scatter(i + 1) % 40), b[i] = (int)(scatter(i + N) % 77);
}

static void scans(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        starts[i + 1] = starts[i] + a[i] % 3;
        for (int k = 0; k < a[i] % 3; k++)
            b[starts[i] + k] = i;
    }
#pragma offload
    for (int i = 1; i < N; i++)
        if (a[i] % 4)
            a[i] = a[i - 1];
    refill();
#pragma offload
    for (int i = 1; i < N; i++)
        if (a[i] % 4)
            b[i] += b[i - 1];
    int words = 0, inside = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (a[i] < 9)
            inside = 0;
        else if (!inside)
            inside = 1, words++;
    printf("%d\n", words);
}

static void filters(int *values)
{
    int count = 1, *end = values;
#pragma offload
    for (int i = 1; i < N; i++)
        if (values[i] / 20 != values[i - 1] / 20)
            values[count++] = values[i];
    refill();
#pragma offload
    for (const int *from = values; from < values + N; from++)
        if (*from % 3)
            *end++ = *from;
    refill();
    int *grown = NULL, size = 0, room = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (a[i] % 3) {
            if (size == room)
                grown = realloc(grown, (room = 2 * room + 100) * sizeof *grown);
            grown[size++] = i;
        }
    printf("%d %d\n", count, (int)(end - values));
    show("grown", grown, size * sizeof *grown);
}

static void searches(void)
{
    int first = -1, least = 0, best = 0, last = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (first < 0 || a[i] < least)
            least = a[i], first = i;
#pragma offload
    for (int i = 1; i < N; i++)
        if (a[i] < a[best] || (a[i] == a[best] && b[i] > b[best]))
            best = i;
#pragma offload
    for (int i = 1; i < N; i++) {
        if (a[i] < a[last])
            continue;
        last = i;
    }
    printf("%d %d %d\n", first, best, last);
    _Bool is_first = 1;
#pragma offload
    for (int i = 0; i < N; i++)
        if (is_first || b[i] > least)
            least = b[i], first = i, is_first = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        if (i == 0 || a[i] > last)
            last = a[i], best = i;
    int status = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (status)
            continue;
        if (i > 900 && a[i] == 7)
            status = i;
        b[i]++;
    }
    printf("%d %d %d\n", first, best, status);
}

static void stop_and_remainder(void)
{
    double sum = 0, lost = 0;
    a[1200] = -1;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (a[i] < 0)
            break;
        double term = sqrt(a[i]) / 3 - lost, next = sum + term;
        lost = next - sum - term;
        sum = next;
    }
    printf("%a %a\n", sum, lost);
}

int main(void)
{
    refill();
    scans();
    filters(a);
    searches();
    stop_and_remainder();
}
