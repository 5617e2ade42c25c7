/* The host changes a pointer that a region has followed, by a store whose type is no pointer's.
 * flags: -O2
 * flags: -O0
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa))

enum { N = 2000, BLOCK = 1 << 18 };

static union link {
    int *to;
    unsigned halves[2];
    double real;
} links[N];

static APART long follow(void)
{
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += *links[i].to;
    return sum;
}

static APART void by_words(union link *to, const union link *from)
{
    for (size_t at = 0; at < sizeof *to; at += sizeof(int)) {
        int word;
        memcpy(&word, (const char *)from + at, sizeof word);
        memcpy((char *)to + at, &word, sizeof word);
    }
}

static APART void by_halves(union link *to, const union link *from)
{
    to->halves[0] = from->halves[0];
    to->halves[1] = from->halves[1];
}

static APART void as_a_real(union link *to, const union link *from)
{
    to->real = from->real;
}

int main(void)
{
    void (*const ways[])(union link *, const union link *) = {by_words, by_halves, as_a_real};
    int *zero = calloc(BLOCK, sizeof *zero);
    for (int i = 0; i < N; i++)
        links[i].to = zero;
    for (int way = 0; way < 3; way++) {
        follow();
        union link fresh = {calloc(BLOCK, sizeof(int))};
        *fresh.to = 7 << 4 * way;
        ways[way](&links[500 * way + 300], &fresh);
        printf("%ld\n", follow());
    }
    return 0;
}
