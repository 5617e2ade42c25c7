/* Loops that are left to guard each access, and later are not, on data that only the device has:
 * dense conditions, an overwrite of what a conditional read sees first, and jumps out.
 * run: OFFLOAD_DEVICE=gpu
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 40000 };

static void stir(long *a, long *b)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        a[i] = (a[i] * 5 + i) % 1021;
        b[i] = (b[i] + a[i]) % 509;
    }
}

__attribute__((noipa)) static long shift(long *to, const long *from, int n)
{
    long sum = 0;
    for (int i = 0; i < n; i++) {
        if (i % 3 == 0)
            sum += from[i + 1];
        to[i] = i;
    }
    return sum;
}

static long mixed(const long *a, const long *b, int i)
{
    return a[i] > b[i] ? a[i] * 3 + b[i + 1] - a[i + 1] : b[i] * 5 + a[i + 1] - b[i + 1];
}

int main(void)
{
    long *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), sum = 0;
    for (int round = 0; round < 3; round++) {
        stir(a, b);
        for (int i = 0; i < N; i++)
            if (i % 2)
                b[i] = round;
        stir(a, b);
        sum += shift(a, round == 1 ? b : a, N - 1);
        stir(a, b);
        for (int i = 0; i < N; i++) {
            if (i == 9000 * round + 5)
                break;
            a[i] = 1;
        }
        stir(a, b);
        for (int i = 0; i < N - 1; i++)
            sum += mixed(a, b, i) * (i % 10) + mixed(b, a, i);
        printf("%ld\n", sum);
    }
    return 0;
}
