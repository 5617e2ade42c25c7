/* A path that was taken to be cold is not, so the host keeps the loop, and says so.
 * stderr: runs in order on the host: too many of its iterations reach the limit of .count.
 * report: gpu_iterations > 0
 */
#include "digest.h"

enum { N = 5000, ROOM = 400 };
static int kept[ROOM];

int main(void)
{
    int count = 0, lost = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (scatter(i) % 3)
            continue;
        if (count == ROOM)
            lost++;
        else
            kept[count++] = i;
    }
    printf("%d %d\n", count, lost);
    SHOW(kept);
}
