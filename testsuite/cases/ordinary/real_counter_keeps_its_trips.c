/* The rounding of a real counter decides the number of trips, so its steps keep their order.
 * report: gpu_iterations == 0
 */
#include <stdio.h>

static long count_trips(double end)
{
    long trips = 0;
#pragma offload
    for (double x = 0; x < end; x += 0.1) /* warning: in order on the host */
        trips++;
    return trips;
}

int main(void)
{
    for (int k = 1; k < 9; k++)
        printf("%ld\n", count_trips(k * 1000));
    return 0;
}
