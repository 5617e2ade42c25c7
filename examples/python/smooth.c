/* A shared library with regions, for smooth.py.
 *
 *     gcc -O2 -shared -fPIC smooth.c $(pkg-config --cflags --libs offload) -o libsmooth.so
 */

/* Averages each inner value with its neighbours, 2 * passes times, and returns the sum.  The data
 * stays on the device throughout, and is back when the function returns, unless it is retained. */
double smooth(double *values, double *scratch, long count, int passes)
{
    for (int pass = 0; pass < passes; pass++) {
#pragma offload
        for (long i = 0; i < count; i++)
            scratch[i] = i == 0 || i == count - 1 ? values[i]
                                                  : (values[i - 1] + values[i] + values[i + 1]) / 3;
#pragma offload
        for (long i = 1; i < count - 1; i++)
            values[i] = (scratch[i - 1] + scratch[i] + scratch[i + 1]) / 3;
    }
    double sum = 0;
#pragma offload
    for (long i = 0; i < count; i++)
        sum += values[i];
    return sum;
}
