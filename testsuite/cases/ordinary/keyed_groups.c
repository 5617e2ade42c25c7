/* Iterations that go to one element run in order, and the rest in parallel.
 * off gpu: only a GPU runs iterations that share an element in groups
 */
#include "digest.h"

enum { N = 5000, KEYS = 300 };
static int key[N], head[KEYS], next[N], place[KEYS], sorted[N], owner[KEYS];
static float cost[N], best[KEYS];

int main(void)
{
    for (int i = 0; i < N; i++) {
        key[i] = (int)(scatter(i) % KEYS);
        cost[i] = (float)(scatter(i + 7) % 9);
        for (int later = key[i] + 1; later < KEYS; later++)
            place[later]++;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        next[i] = head[key[i]];
        head[key[i]] = i;
    }
#pragma offload
    for (int i = 0; i < N; i++)
        sorted[place[key[i]]++] = i;
    int changes = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        int k = key[i];
        if (i % 4 == 0)
            continue;
        if (cost[i] > best[k] || (cost[i] == best[k] && i % 7 < owner[k] % 7)) {
            best[k] = cost[i];
            owner[k] = i;
            changes++;
        }
    }
    printf("%d\n", changes);
    SHOW(head), SHOW(next), SHOW(sorted), SHOW(best), SHOW(owner);
}
