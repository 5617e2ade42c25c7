/* A caller that the plugin has not seen finds the errno of the iterations before the exit.
 * plain: parts/errno_reader.c
 */
#include <math.h>

int find_large(const double *x, int n);

int find_large(const double *x, int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        if (log(x[i]) > 100)
            return i;
    return -1;
}
