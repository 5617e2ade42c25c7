/* Groups that overflow into each other, or one that holds most of the loop, leave it to the host.
 * stderr: its iterations meet in 'list'
 * stderr: too many of its iterations go to one element of 'count'
 * report: gpu_iterations == 0
 * run: OFFLOAD_DEVICE=gpu
 */
#include "digest.h"

enum { N = 34000, ROOM = 4 };
static int count[64], list[N + 64 * ROOM];

int main(int argc, char **argv)
{
    (void)argv;
#pragma offload
    for (int i = 0; i < 1000; i++) {
        unsigned k = scatter(i) % 64;
        list[k * ROOM + count[k]++] = i;
    }
    SHOW(list);
#pragma offload
    for (int i = 0; i < N; i++)
        list[i] = count[scatter(i) % argc]++;
    SHOW(list);
}
