/* With no-warnings, a loop that stays on the host builds under -Werror, and the report says why.
 * flags: -O2 -Werror -fplugin-arg-offload-no-warnings -fplugin-arg-offload-report
 * report: gpu_iterations == 0 and cpu_iterations == 100
 */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    int draws[100];
#pragma offload
    for (int i = 0; i < 100; i++)
        draws[i] = rand(); /* note: stays sequential: the call to .rand. */
    printf("%d\n", draws[99]);
}
