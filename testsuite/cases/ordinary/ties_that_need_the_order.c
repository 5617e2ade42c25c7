/* These compare as a tie break does, but no order of the keys gives their results.
 * stderr: a key beside 'least' is a negative zero
 * report: gpu_iterations == 3000
 */
#include "digest.h"

enum { N = 3000 };

int main(void)
{
    unsigned best = 50, second = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        unsigned x = scatter(i) % 97, y = scatter(i + N) % 89;
        if (i % 1000 == 990 || x < best || (x == best && y < second)) /* warning: 'best' */
            best = x, second = y;
    }
    printf("%u %u\n", best, second);

    int repeat = -1;
    best = 50;
#pragma offload
    for (int i = 0; i < N; i++) {
        unsigned x = i == 2900 ? 3 : i == 10 ? 3 : 4 + scatter(i) % 9, y = x;
        if (x == best && y == second && i > 2000) { /* warning: exactly one test */
            repeat = i;
            break;
        }
        if (x < best || (x == best && y < second))
            best = x, second = y;
    }
    printf("%d\n", repeat);

    static unsigned heights[N];
    int at = 0, lower = 0;
    for (int i = 0; i < N; i++)
        heights[i] = scatter(i) % 1000 + 1;
#pragma offload
    for (int i = 0; i < N; i++) {
        lower += heights[i] < heights[at];
        if (i % 10 == 0)
            at = i;
    }
    printf("%d\n", lower);

    float least = 1;
#pragma offload
    for (int i = 0; i < N; i++) {
        float x = i < 5 ? 0.0F : -0.0F;
        unsigned y = N - i;
        if (x < least)
            least = x, second = y;
        else if (x == least && y < second)
            second = y;
    }
    printf("%g %u\n", least, second);
}
