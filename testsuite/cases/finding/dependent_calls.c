/* Calls to another file that make iterations depend on each other.
 * flags: -O2 -fplugin-arg-offload-auto
 * with: calls/force.c
 * report: gpu_iterations == 0
 */
#include <stdio.h>

#include "calls/force.h"

enum { N = 2000 };
static struct body b[N];

int main(void)
{
    for (int i = 1; i < N; i++)
        b[i].force = relay(&b[i - 1]);
    for (int i = 0; i < N; i++)
        b[i].place = next_ticket();
    for (int i = 0; i < N; i++)
        move(&b[i / 2].place, b[i].place);
    for (int i = 0; i < N; i++)
        strength = scaled(1) + 1;
    printf("%.1f %.1f %.1f\n", b[N - 1].force, b[N / 4].place, strength);
    return 0;
}
