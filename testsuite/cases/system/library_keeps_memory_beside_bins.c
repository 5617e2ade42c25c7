/* One heap block holds a stream's buffer, the state of random, a jmp_buf, a string of the
 * environment, and bins that a region indexes by data.  The region prints into the buffer too.
 * flags: -O2
 * flags: -O0
 * plain: parts/hand_over.c
 */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 512, BINS = 64 };

static struct arena {
    char buffer[1024], state[128], setting[16];
    jmp_buf way_out;
    int bins[BINS];
} * arena;
static int keys[N];

void hand_over(char *buffer, size_t size, char *state, size_t state_size);

static void count(void)
{
    int *bins = arena->bins;
#pragma offload
    for (int i = 0; i < N; i++)
        bins[keys[i]]++;
}

static void count_aloud(void)
{
    int *bins = arena->bins;
#pragma offload
    for (int i = 0; i < N; i++) {
        bins[keys[i]]++;
        if (i == 7)
            printf("key %d\n", keys[i]);
    }
}

static void change_setting(void)
{
    char *setting = arena->setting;
#pragma offload
    for (int i = 6; i < 12; i++)
        setting[i]++;
}

int main(void)
{
    arena = calloc(1, sizeof *arena);
    hand_over(arena->buffer, sizeof arena->buffer, arena->state, sizeof arena->state);
    putenv(strcpy(arena->setting, "PLACE=abcdef"));
    if (setjmp(arena->way_out))
        return 1;
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < N; i++)
            keys[i] = (int)(random() % BINS);
        count();
        printf("step %d\n", step);
        putchar('.');
        count_aloud();
        change_setting();
        puts(getenv("PLACE"));
    }
    count();
    if (setjmp(arena->way_out)) {
        printf("%d %ld\n", arena->bins[3], random());
        return 0;
    }
    longjmp(arena->way_out, 1);
}
