/* After the exit, the indices leave their array but not the struct around it. */
#include "digest.h"

enum { N = 3000, LAST = 700 };
static int indices[N], visits[N];
static struct {
    int counts[8], beside[8];
} tally;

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
    SHOW(visits);
}
