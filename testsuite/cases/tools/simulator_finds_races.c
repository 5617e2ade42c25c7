/* Each of these false claims makes two threads meet at one element, in a block or across blocks.
 * run: OFFLOAD_DEVICE=gpu RACE=stores APART=1
 * run: OFFLOAD_DEVICE=gpu RACE=stores APART=40000
 * run: OFFLOAD_DEVICE=gpu RACE=load APART=1
 * run: OFFLOAD_DEVICE=gpu RACE=load APART=-1
 * run: OFFLOAD_DEVICE=gpu RACE=update APART=1
 * run: OFFLOAD_DEVICE=gpu RACE=update APART=-1
 * fails: in a race: another thread
 */
#include <stdio.h>
#include <stdlib.h>

enum { N = 50000, ODD_ONE = 100 };

static int place[N], y[N];

int main(void)
{
    const char *race = getenv("RACE"), *apart = getenv("APART");
    if (!race || !apart)
        return 0;
    char kind = race[0];
    for (int i = 0; i < N; i++)
        place[i] = i;
    place[ODD_ONE] += atoi(apart);
#pragma offload independent
    for (int i = 0; i < N; i++)
        if (kind == 's' || i != ODD_ONE)
            y[place[i]] = i + 1;
        else if (kind == 'l')
            y[i] = y[place[i]];
        else
            y[place[i]] += 5;
    printf("%d\n", y[ODD_ONE]);
    return 0;
}
