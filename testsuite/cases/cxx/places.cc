/* Where a directive may stand in C++, from C++98 on.
 * flags: -std=c++98 -O1 -Wall -Wextra -pedantic
 * report: cpu_iterations == 0 and len(regions) == 9
 */
#include <cstdio>

#define PARALLEL _Pragma("offload")
#define TWO_LOOPS(a)                                 \
    PARALLEL for (int i = 0; i < N; i++)(a)[i] += 1; \
    PARALLEL for (int i = 0; i < N; i++)(a)[i] *= 2;

const int N = 200, DEPTH = 2;

static int a[N], table[20][10];

template <int Step> struct Adder {
    ~Adder()
    {
        if (Step > 0)
#pragma offload
            for (int i = 0; i < N; i++)
                a[i] += Step;
        else
            a[0] = 0;
    }
};

int main(int argc, char **)
{
    TWO_LOOPS(a)
    Adder<3>();
    Adder<4>();
    for (int round = 0; round < 2; round++)
#pragma GCC unroll 2
#pragma offload
        for (int i = 0; i < N; i++)
            a[i] += i;
#pragma offload
#pragma GCC ivdep
    for (int i = 0; i < N; i++)
        a[i] -= 1;
    switch (argc) {
    case 1:
#pragma offload
    {
        for (int i = 0; i < N; i++)
            a[i] += 5;
        break;
    }
    default:
        return 1;
    }
    int left = 2;
#pragma offload
    while (left--)
        for (int i = 0; i < N; i++)
            a[i] ^= left;
    long rest = 0;
#pragma offload collapse(DEPTH) reduction(- : rest)
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < 10; j++)
            rest -= table[i][j] = a[10 * i + j];
    std::printf("%ld %d\n", rest, table[7][7]);
}
