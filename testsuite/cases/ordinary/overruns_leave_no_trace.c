/* After the exit, indices leave their array but not the struct around it, and loops and a recursion
 * would go on for hours.
 * off gpu: only a GPU can check
 */
#include "digest.h"

enum { N = 3000, LAST = 700 };
static int indices[N], visits[N];
static struct {
    int counts[8], beside[8];
} tally;

static unsigned descend(unsigned depth)
{
    return depth ? descend(depth - 1) * 3 ^ depth : 1;
}

int main(void)
{
    for (int i = 0; i < N; i++)
        indices[i] = i < LAST ? i % 8 : 11;
    visits[LAST] = 5;
#pragma offload
    for (int i = 0; i < N; i++) {
        visits[i]++;
        if (visits[i] > 3)
            break;
        tally.counts[indices[i]]++;
    }
    show("tally", &tally, sizeof tally);
    unsigned sum = 0;
    indices[LAST + 1] = 900000;
#pragma offload
    for (int i = 0; i < N; i++) {
        if (++visits[i] > 3)
            break;
        for (int j = 0; j < indices[i]; j++)
            for (int k = 0; k < indices[i]; k++)
                sum += j ^ k;
        if (sum == 1)
            break;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        if (++visits[i] > 4)
            break;
        sum += descend(indices[i]);
    }
    printf("%u\n", sum);
    SHOW(visits);
}
