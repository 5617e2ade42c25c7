/* The link drops unused functions and variables, whose references then need no definitions.  What
 * is used keeps its device code and its guards.
 * with: parts/partly_unused.c
 * flags: -O2 -ffunction-sections -fdata-sections -Wl,--gc-sections
 * flags: -O2 -flto
 * report: gpu_iterations == 2 * 4096 and bytes_to_host < 4096
 */
#include <stdio.h>

enum { N = 4096 };

int used(int x);

static int numbers[N];

int main(void)
{
    for (int round = 0; round < 2; round++) {
#pragma offload
        for (int i = 0; i < N; i++)
            numbers[i] += used(i);
        printf("%d\n", used(numbers[7]));
    }
}
