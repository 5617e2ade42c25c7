/* Independent iterations that a GPU cannot run still use the CPU's threads.
 * report: gpu_iterations == 0
 * report: all("cannot run on a GPU" in str(region["reasons"]) for region in regions)
 */
#include <math.h>
#include <stdlib.h>

#include "digest.h"

enum { N = 2000 };
static double y[N];
static char numerals[N][8];

int main(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        y[i] = (double)(sinl(i) * 3); /* warning: runs on CPU threads */
    SHOW(y);
    for (int i = 0; i < N; i++)
        sprintf(numerals[i], "%u", scatter(i));
    long sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += atoi(numerals[i]); /* warning: 'atoi' cannot run on a GPU; .* runs on CPU threads */
    printf("%ld\n", sum);
}
