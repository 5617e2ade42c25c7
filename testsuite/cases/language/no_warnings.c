/* With no-warnings, a loop that stays on the host builds under -Werror, and the report says why.
 * flags: -O2 -Werror -fplugin-arg-offload-no-warnings -fplugin-arg-offload-report
 * report: gpu_iterations == 0 and cpu_iterations == 100
 */
#include <stdio.h>

int main(void)
{
    int draws[100];
#pragma offload
    for (int i = 0; i < 100; i++)
        draws[i] = getchar(); /* note: stays sequential: the call to .getchar. */
    printf("%d\n", draws[99]);
}
