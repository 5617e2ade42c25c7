/* rand_r and the *rand48 functions give glibc's numbers, also after lcong48. */
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <stdlib.h>

enum { N = 500 };

static unsigned seeds[N];
static unsigned short states[N][3];
static long whole[N];
static double real[N];

static void draw(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        unsigned own = i * 977;
        unsigned short state[3] = {1, (unsigned short)i, 0xffff};
        whole[i] += rand_r(&own);
        whole[i] += rand_r(&seeds[i]);
        whole[i] += nrand48(state);
        whole[i] += jrand48(states[i]);
        real[i] += erand48(state);
    }
}

static void draw_reentrantly(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        struct drand48_data seeded, zeroed = {0};
        long drawn[4];
        double fractions[2];
        srand48_r(i * 0x123456789L, &seeded);
        lrand48_r(&seeded, &drawn[0]);
        mrand48_r(&zeroed, &drawn[1]);
        nrand48_r(states[i], &seeded, &drawn[2]);
        jrand48_r(states[i], &zeroed, &drawn[3]);
        drand48_r(&seeded, &fractions[0]);
        erand48_r(states[i], &seeded, &fractions[1]);
        whole[i] += drawn[0] + 3 * drawn[1] + 5 * drawn[2] + 7 * drawn[3];
        real[i] += fractions[0] - fractions[1];
    }
}

int main(void)
{
    for (int i = 0; i < N; i++)
        states[i][1] = seeds[i] = i;
    draw();
    lcong48((unsigned short[]){1, 2, 3, 0x1235, 0x9abc, 0x7, 0x31});
    draw();
    srand48(1);
    draw();
    draw_reentrantly();
    unsigned long hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + whole[i] + (long)(real[i] * 0x1p48) + seeds[i] + states[i][2];
    printf("%lu\n", hash);
}
