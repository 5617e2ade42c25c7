/* With the clause, a loop that would need an inspector or speculation gets neither, and runs on
 * CPU threads too.  A claim that is certainly false is not believed.
 * report: launches <= 3 and gpu_iterations == 2 * 4001
 * placed: cpu_iterations == 3 * 4001 - 1
 */
#include <stdio.h>

enum { N = 4001 };
static int place[N], link[N];
static double level[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        place[i] = link[i] = i * 17 % N;
#pragma offload independent
    for (int i = 0; i < N; i++)
        level[place[i]] = level[place[i]] * 0.5 + i;
#pragma offload independent
    for (int i = 0; i < N; i++) {
        link[place[i]] = (link[place[i]] + 1) % N;
        place[i] = i;
    }
#pragma offload independent
    for (int i = 1; i < N; i++)
        link[i] ^= link[i - 1] / 3; /* warning: another iteration reads */
    printf("%g %d %d\n", level[17], link[34], place[5]);
    return 0;
}
