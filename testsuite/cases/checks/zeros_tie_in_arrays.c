/* Minima into a shared array run in parallel until they meet -0.0, and then keep their order.
 * stderr: the updates of 'least' on line \d+ depend on their order
 * report: gpu_iterations >= 2 * 4000
 */
#include <stdio.h>

enum { N = 4000, BINS = 16 };
static double x[N], least[BINS];
static int bin[N];

static void print_and_reset(double start)
{
    for (int k = 0; k < BINS; k++) {
        printf(" %g", least[k]);
        least[k] = start;
    }
    printf("\n");
}

static void first_wins(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        if (x[i] < least[bin[i]])
            least[bin[i]] = x[i];
}

static void last_wins(void)
{
#pragma offload
    for (int i = 0; i < N; i++)
        if (x[i] <= least[bin[i]])
            least[bin[i]] = x[i];
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        bin[i] = i * 7 % 13;
        x[i] = i % 29;
    }
    print_and_reset(100);
    first_wins();
    print_and_reset(100);
    last_wins();
    print_and_reset(-0.0);
    last_wins();
    print_and_reset(100);
    for (int i = 0; i < N; i += 3 * 29)
        x[i] = -0.0;
    first_wins();
    print_and_reset(100);
    return 0;
}
