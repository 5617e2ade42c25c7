/* A marked loop that is too short for anything but the host. */
#include "overhead.h"

enum { TRIPS = 8, CALLS = 1000000 }; /* so a millisecond stands for a nanosecond a call */

static KERNEL void add(float *y, const float *x, int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        y[i] += x[i];
}

int main(void)
{
    static float x[TRIPS], y[TRIPS];
    MEASURE("a million loops of 8 iterations", "",
            for (int k = 0; k < CALLS; k++) add(y, x, TRIPS));
    return 0;
}
