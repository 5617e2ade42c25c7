/* GCC's vector types: arithmetic, comparisons, lanes, shuffles, conversions, calls and a sum.
 * flags: -O2
 * flags: -O0
 */
#include <stdio.h>
#include <string.h>

typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));
typedef short shorts __attribute__((vector_size(8)));
typedef float loose_floats __attribute__((vector_size(16), aligned(4), may_alias));

enum { N = 300 };

struct particle {
    floats place, speed;
};

static struct particle particles[N];
static ints numbers[N];
static float flat[4 * N + 1];
static long words[N];

static ints triple(ints v, int times)
{
    return times ? triple(v * 3, times - 1) : v;
}

static __attribute__((noinline)) floats step(floats pull)
{
    floats total = {0};
#pragma offload
    for (int i = 0; i < N; i++) {
        struct particle p = particles[i];
        p.speed += pull * 0.5F - p.place / 4;
        p.speed[2] = (float)i;
        ints whole = __builtin_convertvector(p.speed, ints), is_fast = p.speed > p.place;
        whole = (whole << 2 ^ -numbers[i] >> (ints){0, 1, 2, 3}) % 1000 + (is_fast & 7);
        whole[i % 4] += whole[3];
        bytes raw = (bytes)whole + (unsigned char)i;
        numbers[i] = __builtin_shuffle(whole, (ints)raw, (ints){7, 0, 5, 2}) / 2 ^
                     __builtin_shuffle(triple(whole, i % 3), whole) ^ (ints)p.place;
        words[i] = (long)__builtin_convertvector(whole, shorts) + raw[5];
        *(loose_floats *)(flat + 4 * i + 1) = -p.speed;
        particles[i] = p;
        particles[i].place[1] = p.speed[0];
        total += p.place;
    }
    return total;
}

static unsigned hash_of(const void *data, size_t size)
{
    unsigned hash = 0;
    for (size_t k = 0; k < size; k++)
        hash = hash * 31 + ((const unsigned char *)data)[k];
    return hash;
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        particles[i].place = (floats){i, -i, i % 7, 2};
        numbers[i] = (ints){i, 5, -3 * i, i * i};
    }
    floats total = step((floats){1, 20, -300, 4});
    printf("%g %g %g %g\n", total[0], total[1], total[2], total[3]);
    printf("%u %u %u %u\n", hash_of(particles, sizeof particles), hash_of(numbers, sizeof numbers),
           hash_of(flat, sizeof flat), hash_of(words, sizeof words));
}
