/* Scratch space that iterations fill to different lengths ends as the sequential loop leaves it.
 */
#include "digest.h"

enum { N = 700, FEW = 6, MANY = 80 };
static int out[N], small[FEW + 1], large[MANY + 1];

static inline void gather(int *kept, int reach, int i)
{
    int count = 0, sum = 0;
    for (int d = 0; d < reach; d++)
        if (scatter(i * 97 + d) % 4)
            kept[count++] = i + d;
    for (int k = 0; k < count; k++)
        sum += k * kept[count - 1 - k];
    out[i] += sum;
}

static void run(int *few, int *many, int reach)
{
#pragma offload
    for (int i = 0; i < N; i++)
        gather(few, FEW, i);
#pragma offload
    for (int i = 0; i < N; i++)
        gather(many, reach, i);
}

int main(int argc, char **argv)
{
    (void)argv;
    run(small, large, MANY - 1 + argc);
    SHOW(out), SHOW(small), SHOW(large);
}
