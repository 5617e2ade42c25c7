/* What needs the order runs on the host, before or after the rest, and keeps every bit.
 * report: len(regions) == 5 and all(region["gpu_iterations"] >= 2999 for region in regions)
 * flags: -O2
 * flags: -O0
 */
#include <math.h>
#include <stdlib.h>

#include "digest.h"

enum { N = 3000 };
static double x[N], y[N];
static int draws[N][3];
static long double total;

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = scatter(i) / 1024.0;
    double sum = 0, lost = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        double term = sqrt(x[i]) / 3 / (i + 1), next = sum + term;
        lost += fabs(sum) >= fabs(term) ? (sum - next) + term : (term - next) + sum;
        sum = next;
    }
    printf("%a %a\n", sum, lost);
#pragma offload
    for (int i = 0; i < N; i++)
        for (int k = 1; k < 4; k++)
            if ((i + k) % 5)
                total += sqrt(x[i] / k);
    printf("%La\n", total);
    int inside = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < 3; k++)
            draws[i][k] = rand() % 1000;
        inside += hypot(draws[i][0], draws[i][1]) < 999.5 && i % 2;
    }
    printf("%d %d\n", inside, rand());
    SHOW(draws);
    unsigned state = 88172645, hash = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        y[i] = floor(sqrt(state));
        hash = (hash << 3 | hash >> 29) ^ (unsigned)sqrt(y[i]);
    }
    printf("%u %u\n", state, hash);
    SHOW(y);
#pragma offload
    for (int i = 1; i < N; i++)
        y[i] = fmod(y[i - 1] * y[i - 1], 97) + floor(sqrt(x[i]));
    SHOW(y);
}
