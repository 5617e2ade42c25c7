/* The host runs the few iterations that do what a GPU cannot, and the GPU all the rest.
 * with: parts/logger.c
 * flags: -O2
 * flags: -O0
 */
#include <stdlib.h>

#include "digest.h"

enum { N = 5000 };
static int x[N], y[N], kept[N];
static int *squares, has_failed;

void log_text(const char *format, ...);
void note_bad(int number);

static int square(int number)
{
    if (!squares) {
        squares = malloc(256 * sizeof *squares);
        for (int k = 0; k < 256; k++)
            squares[k] = k * k;
    }
    return squares[number & 255];
}

static void finish(void)
{
    SHOW(y);
}

static void check_and_halve(int n, int divisor)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        if (divisor <= 0 || x[i] < 0) {
            printf("element %d is %d\n", i, x[i]);
            exit(0);
        }
        y[i] = x[i] / divisor;
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = (int)scatter(i);
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        sum += y[i] = square(x[i]);
        if (i % 1500 == 700)
            log_text("%d gives %d\n", i, y[i]);
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        if (i == 999 || i == 4000)
            note_bad(y[i]);
        y[i] += i;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        if (!has_failed)
            y[i] -= 7;
        if (i > 3000 && x[i] % 100 == 0)
            has_failed = 1;
    }
    int count = 0, room = N;
#pragma offload
    for (int i = 0; i < N; i++)
        if (x[i] % 3 == 0 && count < room)
            kept[count++] = i;
    printf("%ld %d %d\n", sum, has_failed, count);
    SHOW(y), SHOW(kept);
    atexit(finish);
    check_and_halve(N, 2);
    x[2345] = -1;
    x[4000] = -2;
    check_and_halve(N, 3);
}
