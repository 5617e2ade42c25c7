/* A loop that stays on the host says so even if the cause is in a system header.
 * report: gpu_iterations == 0
 */
#include <errno.h>
#include <stdio.h>

int main(void)
{
    int failures = 0;
    errno = 0;
#pragma offload
    for (int i = 0; i < 7; i++)
        failures += errno != 0; /* warning: errno.* cannot run on a GPU */
    printf("%d\n", failures);
    return 0;
}
