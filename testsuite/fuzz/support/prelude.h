/* What generated programs build on. */
#ifndef PRELUDE_H
#define PRELUDE_H

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITEMS = 20 };

struct item {
    unsigned short tag;
    unsigned value : 19, flag : 1;
    struct item *next, *other;
};

struct box {
    unsigned sum, atomic;
};

struct pair {
    unsigned first, second;
};

struct call {
    int zero, depth;
    jmp_buf *jump;
    void *arrays[5];
};

struct bits {
    unsigned other : 5, value : 19;
};

#define LAYOUTS(name, type)                        \
    struct holder_##name {                         \
        int other;                                 \
        type *data;                                \
    };                                             \
    struct field_##name {                          \
        char other;                                \
        type value;                                \
    };                                             \
    struct __attribute__((packed)) packed_##name { \
        char other;                                \
        type value;                                \
    }
LAYOUTS(unsigned_char, unsigned char);
LAYOUTS(signed_char, signed char);
LAYOUTS(short, short);
LAYOUTS(unsigned_short, unsigned short);
LAYOUTS(int, int);
LAYOUTS(unsigned, unsigned);
LAYOUTS(long, long);
LAYOUTS(unsigned_long, unsigned long);
LAYOUTS(float, float);
LAYOUTS(double, double);

struct tally {
    unsigned modular, most;
    int rounded;
    unsigned char capped;
    struct packed_long packed;
    unsigned : 0, flag : 1, field : 21;
};

/* ---- plain.c, built without the plugin ---- */

void keep(void *data, size_t size);
unsigned inspect(int change); /* hashes what was kept, and may write to it */
void call_back(void *(*function)(void *), void *argument);
void call_memcpy(void *to, const void *from, size_t size);
void log_event(long what); /* and a hash of what was kept */

/* ---- guarded.c, built with it ---- */

extern unsigned h, total, *far_total, *counters, least[13];
extern double weights[ITEMS];
extern unsigned char *seen;
extern struct item *items;
extern struct box *box;
extern struct tally *tallies;

void start(void);
int finish(void);
void show(const double *reals, const long *wholes, const unsigned *bins);
int compare(const void *a, const void *b);
void through_file(const void *from, void *to, size_t size);
unsigned wait_for_child(void);
void call_and_catch(void *(*function)(void *), struct call *call);
unsigned far_mix(unsigned a, unsigned b);
__attribute__((pure)) unsigned far_walk(const struct item *item);
void far_bump(unsigned *place, unsigned by);
void far_bump_twice(unsigned *place, unsigned up, unsigned down);

/* ---- In every function ---- */

#define VARIABLES(step)                                                                     \
    int n = rows * columns, side = rows < columns ? rows : columns, stride = (step) + zero; \
    int all = 1, any = 0, flag = 0, top = -5, after = 0;                                    \
    unsigned scale = 3, sum = 0, count = 0, product = 1, bits = 0, low = -1, best = 25;     \
    unsigned temporary = 0, bins[13] = {0}, work[4], *saved;                                \
    unsigned char narrow = 0;                                                               \
    unsigned long mask = 0;                                                                 \
    long at = -1, last = -1;                                                                \
    float payload = 0;                                                                      \
    double real = 0, high = 0;                                                              \
    double complex wave = 0

enum { SHOWN_REALS = 5, SHOWN_WHOLES = 16 };

#define SHOW()                                                                                  \
    show((double[SHOWN_REALS]){payload, real, high, creal(wave), cimag(wave)},                  \
         (long[SHOWN_WHOLES]){all, any, flag, top, after, sum, count, product, bits, low, best, \
                              temporary, narrow, (long)mask, at, last},                         \
         bins)

static const unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

static inline unsigned mix(unsigned a, unsigned b)
{
    return a * 7 + (b ^ a >> 3);
}

static inline unsigned larger(unsigned a, unsigned b)
{
    return a > b ? a : b;
}

static inline void bump(unsigned *place, unsigned by)
{
    *place += by;
}

static inline unsigned depth(unsigned n, unsigned x)
{
    return n ? depth(n - 1, x * 3 + 1) ^ n : x;
}

static inline unsigned walk(const struct item *item)
{
    unsigned sum = 0;
    for (; item; item = item->next)
        sum += item->value + item->tag;
    return sum;
}

static inline unsigned height(const struct item *item)
{
    return item ? 1 + larger(height(item->next), height(item->other)) : 0;
}

static inline unsigned choose(unsigned a, unsigned b)
{
    switch (a % 5) {
    case 0:
        return b;
    case 1:
    case 3:
        b += a;
        break;
    default:
        b ^= 9;
    }
    return b * 3;
}

static inline struct pair ordered(struct pair pair)
{
    return pair.first < pair.second ? pair : (struct pair){pair.second, pair.first};
}

static inline unsigned steps(unsigned x)
{
    unsigned count = 0;
    for (x = x % 16 + 1; x != 1; count++)
        x = x % 2 ? 3 * x + 1 : x / 2;
    return count;
}

static inline unsigned draw(unsigned a, unsigned b)
{
    unsigned short state[3] = {a, b, 7};
    unsigned first = rand_r(&a);
    return first + (unsigned)jrand48(state);
}

static inline unsigned across_lanes(unsigned a, unsigned b)
{
    typedef unsigned lanes __attribute__((vector_size(16)));
    lanes v = {a, b, a ^ b, 5}, w = __builtin_shuffle(v * 3, v + b);
    w += (lanes)(w > v) & 9;
    return w[0] + w[b % 4];
}

static inline unsigned subtract(unsigned a, unsigned b)
{
    return a - b;
}

static inline unsigned interleave(unsigned a, unsigned b)
{
    return (a & 0x55555555) | (b & 0xaaaaaaaa);
}

static unsigned (*const operations[])(unsigned, unsigned) = {subtract, interleave, draw};

static inline int by_low_bits(const void *a, const void *b)
{
    return (int)(*(const unsigned *)a % 4) - (int)(*(const unsigned *)b % 4);
}

static inline unsigned median(unsigned a, unsigned b)
{
    unsigned keys[] = {a, b, a + b, 6, a ^ 1};
    qsort(keys, 3 + b % 3, sizeof *keys, by_low_bits);
    return keys[2] + !bsearch(&b, keys, 3, sizeof *keys, by_low_bits);
}

static inline unsigned through_heap(unsigned a, unsigned b)
{
    unsigned count = 1 + a % 5, *block = calloc(count, sizeof *block);
    block[b % count] = a;
    block = realloc(block, (count + 1) * sizeof *block);
    block[count] = b;
    unsigned result = block[a % count] + block[count];
    free(block);
    return result;
}

#endif
