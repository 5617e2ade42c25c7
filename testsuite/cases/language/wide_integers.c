/* Every operation on __int128, which also passes to and from functions, and into and out of a loop.
 * flags: -O2
 * flags: -O0
 */
#include <stdint.h>
#include <stdio.h>

typedef unsigned __int128 u128;
typedef __int128 i128;

enum { N = 400, RESULTS = 12 };

struct boxed {
    char tag;
    i128 value;
};

static u128 x[N], results[N][RESULTS];
static struct boxed boxes[N];

static u128 gcd(u128 a, u128 b)
{
    return b ? gcd(b, a % b) : a;
}

static __attribute__((noinline)) void compute(u128 salt)
{
    u128 mixed = 0, last = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        u128 a = x[i], b = x[N - 1 - i] >> i % 128 | 1, *out = results[i];
        i128 s = (i128)a, t = i % 2 ? -(i128)b : (i128)b;
        out[0] = a + b - salt;
        out[1] = a * b + (u128)(uint64_t)a * (uint64_t)b;
        out[2] = a / b ^ a % b;
        out[3] = (u128)(s / t) ^ (u128)(s % t);
        out[4] = a << i % 128 ^ (u128)(s >> i % 128) ^ (a << 37 | a >> 91);
        out[5] = (a < b) + 2 * (s < t) + 4 * (s >= 0) + 8 * (a == b) + 16 * (a != (uint64_t)a);
        out[6] = (~a & -b) | (u128)(t < 0 ? -t : t);
        out[7] = (u128)(s < t ? s : t) + (a > b ? a : b);
        out[8] = (u128)(i128)(i - 200) + (unsigned char)a + (u128)(short)s;
        out[9] = (u128)((double)b * 0.5) + (u128)(i128)((float)(t / 4));
        out[10] = gcd(a >> 100, b & 0xffff);
        u128 state = a;
        for (int k = 0; k < i % 5; k++)
            state = state * salt + k;
        out[11] = state;
        boxes[i] = (struct boxed){1, s};
        mixed ^= state;
        if (i % 7 == 3)
            last = b;
    }
    printf("%lx %lx %lx\n", (uint64_t)mixed, (uint64_t)(mixed >> 64), (uint64_t)(last >> 60));
}

int main(void)
{
    u128 multiplier = (u128)0x2360ed051fc65da4 << 64 | 0x4385df649fccf645, state = 1;
    for (int i = 0; i < N; i++)
        x[i] = i % 50 ? state = state * multiplier + 1 : (u128)UINT64_MAX + i / 100;
    compute(multiplier);
    for (int k = 0; k < RESULTS; k++) {
        u128 hash = 0;
        for (int i = 0; i < N; i++)
            hash = hash * multiplier + results[i][k] + (u128)boxes[i].value;
        printf("%d %lx\n", k, (uint64_t)(hash >> 64));
    }
}
