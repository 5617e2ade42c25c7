/* Memory that a region reaches under two names, or as two types.
 * stderr: 'buffer' on line \d+ may overlap 'shifted'
 * stderr: 'scratch' on line \d+ may overlap 'what a called function touches'
 * report: gpu_iterations == 4 * 1000 and cpu_iterations == 2 * 1000
 */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa)) static

enum { N = 1000 };
static int out[N], scratch[8];

static void show(const char *name)
{
    unsigned hash = 0;
    for (int i = 0; i < N; i++)
        hash = hash * 31 + out[i];
    printf("%s %u\n", name, hash);
}

/* A private copy would leave the pointer, or the callee, with the original. */
APART void scratch_by_pointer(int shift)
{
    int buffer[8] = {0}, *shifted = buffer + shift;
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 8; k++)
            buffer[k] = i + k;
        out[i] = buffer[i % 8] + shifted[i % 4];
    }
}

static int sum_of_scratch(int last)
{
    return last < 0 ? 0 : scratch[last] + sum_of_scratch(last - 1);
}

APART void scratch_in_callee(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 8; k++)
            scratch[k] = i + k;
        out[i] = scratch[i % 8] + sum_of_scratch(7);
    }
}

struct reals {
    float x, y;
};

struct integers {
    int x, y;
};

union pair {
    struct reals reals;
    struct integers integers;
};

APART void structs_in_a_union(union pair *to, const union pair *from)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        to[i].reals = (struct reals){(float)i, 2};
        struct integers bits = from[i].integers;
        out[i] = bits.x ^ bits.y;
    }
}

int original[N];
extern int synonym[N] __attribute__((alias("original")));

APART void symbol_with_an_alias(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        original[i] = 1;
        synonym[i] = i;
        out[i] = original[i];
    }
}

APART void from_the_end_of_a_member(int count)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        struct {
            int items[4], count;
        } stack = {{1, 2, 3, 4}, count};
        int *end = &stack.items[stack.count];
        end[-1] = i;
        out[i] = stack.items[3];
    }
}

/* The variable is aligned to more than its size. */
struct label {
    char text[30];
};

static struct label model __attribute__((aligned(32))) = {"of no particular length"};

static struct {
    struct label label;
    short number;
} records[N] __attribute__((aligned(32)));

APART void copy_of_an_odd_size(void)
{
#pragma offload
    for (int i = 0; i < N; i++) {
        records[i].number = (short)i;
        records[i].label = model;
    }
    for (int i = 0; i < N; i++)
        out[i] = records[i].number + records[i].label.text[i % 30];
}

int main(void)
{
    scratch_by_pointer(3);
    show("pointer");
    scratch_in_callee();
    show("callee");
    union pair *pairs = calloc(N, sizeof *pairs);
    structs_in_a_union(pairs, pairs);
    show("union");
    symbol_with_an_alias();
    show("alias");
    from_the_end_of_a_member(4);
    show("end");
    copy_of_an_odd_size();
    show("copy");
    return 0;
}
