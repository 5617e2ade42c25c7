/* The other file of a generated program, which is built with the plugin. */
#include "prelude.h"

unsigned h, total, *far_total, *counters, least[13];
double weights[ITEMS];
unsigned char *seen;
struct item *items;
struct box *box;
struct tally *tallies;

void start(void)
{
    counters = calloc(ITEMS, sizeof *counters);
    far_total = calloc(1, sizeof *far_total);
    seen = calloc(ITEMS, sizeof *seen);
    box = calloc(1, sizeof *box);
    tallies = calloc(ITEMS, sizeof *tallies);
    items = calloc(ITEMS, sizeof *items);
    for (int i = 1; i < ITEMS; i++)
        items[i] = (struct item){i, i * i, 1, items + i / 3, i > 9 ? items + i / 5 : NULL};
    memset(least, 0xff, sizeof least);
}

int finish(void)
{
    for (int i = 0; i < ITEMS; i++)
        printf("%u %u %.2f %u\n", counters[i], least[i % 13], weights[i], seen[i]);
    for (const struct tally *at = tallies; at < tallies + ITEMS; at++)
        printf("%u %u %d %u %ld %u %u\n", at->modular, at->most, at->rounded, at->capped,
               at->packed.value, at->flag, at->field);
    return 0;
}

void show(const double *reals, const long *wholes, const unsigned *bins)
{
    printf("%u %u %u %u %u %u:", h, total, box->sum, *far_total, box->atomic, bins[h % 13]);
    for (int k = 0; k < SHOWN_REALS; k++)
        printf(" %.1f", reals[k] + 1); /* -Ofast may change the sign of a zero */
    for (int k = 0; k < SHOWN_WHOLES; k++)
        printf(" %ld", wholes[k]);
    putchar('\n');
}

int compare(const void *a, const void *b)
{
    unsigned x = *(const unsigned *)a, y = *(const unsigned *)b;
    return (x > y) - (x < y);
}

void through_file(const void *from, void *to, size_t size)
{
    FILE *file = tmpfile();
    if (fwrite(from, 1, size, file) != size || fflush(file) != 0 ||
        pread(fileno(file), to, size, 0) != (ssize_t)size)
        abort();
    fclose(file);
}

unsigned wait_for_child(void)
{
    int status = 0;
    wait(&status);
    return (unsigned)status;
}

void call_and_catch(void *(*function)(void *), struct call *call)
{
    jmp_buf buffer;
    call->jump = &buffer;
    if (!setjmp(buffer))
        function(call);
    call->jump = NULL;
}

unsigned far_mix(unsigned a, unsigned b)
{
    return mix(b, a) + primes[a % 8];
}

unsigned far_walk(const struct item *item)
{
    return walk(item) + height(item);
}

void far_bump(unsigned *place, unsigned by)
{
    *place += by;
}

void far_bump_twice(unsigned *place, unsigned up, unsigned down)
{
    *place = *place + up - down;
}
