#include "operations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int table[] = {3, -1, 4, -1, 5};
int bias = 11;

int8_t narrow_arithmetic(int8_t a, uint16_t b, _Bool c)
{
    uint8_t u = (uint8_t)(a * b);
    int16_t s = (int16_t)(b << 3);
    return (int8_t)((u >> 1) + s / 7 + s % 5 - (c ? ~a : -a) + abs(a) + (a >> 2) + (u > a));
}

uint64_t wide_arithmetic(int64_t a, uint64_t b)
{
    int64_t least = a < 1000 ? a : 1000;
    uint64_t most = b > 77 ? b : 77;
    return (uint64_t)(a / -3 + a % 11 + (a >> 5) + least + labs(a)) * b + b / 9 + b % 13 +
           (b >> (a & 63)) + (most ^ 0x8000000000000001) + (uint32_t)a + (uint64_t)(int32_t)b +
           (b << 7 | b >> 57) + (0xfffffff0U / ((uint32_t)b | 1));
}

uint32_t rotations(uint32_t a, int by)
{
    uint16_t half = (uint16_t)a;
    return (a << by | a >> (32 - by)) ^ (a >> 3 | a << 29) ^ (uint16_t)(half << 5 | half >> 11);
}

int comparisons(double a, float b)
{
    return (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5 |
           isunordered(a, b) << 6 | islessgreater(a, b) << 7 | isless(a, b) << 8 |
           isgreaterequal(a, b) << 9;
}

double conversions(int64_t a, uint32_t b, float c)
{
    return (double)a + (float)b + (double)(uint64_t)a / 0x1p60 + (int)c + (int8_t)(c / 16) +
           (float)(a / 3.0) + (unsigned)fabsf(c) + (int64_t)-c + (_Bool)c;
}

double exact_math(double a, float b)
{
    return sqrt(fabs(a)) + floor(a / 3) + ceilf(b / 7) + trunc(-a / 5) + rintf(b / 2) +
           fma(a, a, 0.5) + fmin(a, 9) + fmaxf(b, 2) + sqrtf(fabsf(b));
}

double library_math(double a)
{
    return fmod(a, 7) + control((int)a & 15);
}

int64_t through_packed(struct packed *p, int k)
{
    p->wide = p->wide * 3 - k;
    p->narrow = (int16_t)(p->narrow - 300 * k);
    p->real = p->real / 2 + k;
    return p->wide + p->narrow + (int64_t)p->real;
}

int64_t through_fields(struct fields *f, int k)
{
    f->low = (unsigned)k;
    f->middle = -k;
    f->high = (uint64_t)k << 33;
    return f->low + f->middle + (int64_t)(f->high + f->high);
}

struct pair by_value(struct pair p, int k)
{
    struct pair many[9];
    memset(many, k, sizeof many);
    p.x += k;
    p.y[k % 5] = (int16_t)-k;
    many[k % 9] = p;
    memmove(many + 1, many, (size_t)(k % 8) * sizeof p);
    p.y[(k + 1) % 5] = many[3].y[2];
    return p;
}

int strings(const char *text, int k)
{
    char own[64];
    strcpy(own, text + k % 5);
    strcat(own, text + k % 7);
    strncpy(own + 50, text, (size_t)k % 9);
    const char *found = strchr(own, 'a' + k % 26), *last = strrchr(own, 'e');
    return (int)strlen(own) + (found ? (int)(found - own) : -1) + (int)(last - own) +
           (strcmp(own, text) < 0) + 2 * (strncmp(own, text, (size_t)k % 4) > 0) +
           4 * (memcmp(own, text, (size_t)k % 6) == 0) + 8 * (strstr(own, text + 9) != NULL) +
           16 * (memchr(own, 'k', (size_t)k % 12) != NULL);
}

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static int low_parts(long number, int k)
{
    union {
        long whole;
        signed char byte;
        unsigned short half;
    } parts = {number};
    unsigned order = 1;
    if (k % 3)
        parts.whole *= 7;
    return *(unsigned char *)&order ? parts.byte + 3 * parts.half : 0;
}

int control(int k)
{
    int a = 1, b = 2;
    for (int step = 0; step < k % 9; step++) {
        int old = a;
        a = b;
        b = old;
        switch (step) {
        case 2:
            continue;
        case 5:
            a += table[k % 5];
            break;
        default:
            b += bias;
        }
    }
    return 100 * a + b + fibonacci(k % 8) + low_parts(k * 40503 - 5000000, k);
}

int pointers(const int *first, const int *end, int k)
{
    const int *best = NULL;
    for (const int *at = first; at < end; at++)
        if (*at % 7 == k % 9 && (!best || *at > *best))
            best = at;
    return best ? (int)(best - first) + (int)((uintptr_t)best % sizeof *best) : -1;
}

void count(struct counters *c, int key, int k)
{
    c->bytes[key] += 3;
    c->shorts[key] -= (int16_t)k;
    c->ints[key] += k;
    c->bits[key] ^= (uint64_t)k << k % 50;
    c->reals[key] += k;
    int least = c->least[key], mine = -k;
    c->least[key] = least < mine ? least : mine;
    c->in_steps[key] = c->in_steps[key] + k - 0.5;
}

void append(int *chain, int k)
{
    chain[k + 1] = chain[k] + 1;
}
