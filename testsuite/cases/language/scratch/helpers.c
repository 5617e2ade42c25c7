#include "helpers.h"

void copy_window(double *window, const double *from, int length)
{
    for (int k = 0; k < length; k++)
        window[k] = from[k];
}

void seed(unsigned *generator, int number)
{
    *generator = number * 77 + 1;
}

unsigned draw(unsigned *generator)
{
    *generator = *generator * 1664525 + 12345;
    return *generator >> 8;
}

void keep_least(double *least, int *at, double value, int position)
{
    if (value < *least) {
        *least = value;
        *at = position;
    }
}
