/* Whatever changes the indices, the next run checks them again: host code, the C library, a library
 * that was built without the plugin, or another region.
 * plain: parts/repeat_index.c
 * stderr: its iterations meet in 'level'
 * report: gpu_iterations >= 4 * 2 * 5003
 */
#include <stdio.h>
#include <string.h>

enum { N = 5003 };
static int place[N];
static double level[N];

void repeat_index(int *indices, int at); /* in parts/repeat_index.c */

static void permute(void)
{
    for (int i = 0; i < N; i++)
        place[i] = i * 17 % N;
}

#define RELAX_AROUND(change)                                             \
    permute();                                                           \
    for (int run = 0; run < 3; run++) {                                  \
        if (run == 2)                                                    \
            change;                                                      \
        _Pragma("offload") for (int i = 0; i < N; i++) level[place[i]] = \
            level[place[i]] * 0.5 + i % 64;                              \
    }                                                                    \
    printf("%a\n", level[place[0]])

static void repeat_in_a_region(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        place[i] = i % 2 ? place[i] : 0;
}

int main(void)
{
    RELAX_AROUND(place[N - 1] = place[0]);
    RELAX_AROUND(memcpy(&place[100], &place[0], sizeof *place));
    RELAX_AROUND(repeat_index(place, 3000));
    RELAX_AROUND(repeat_in_a_region());
    return 0;
}
