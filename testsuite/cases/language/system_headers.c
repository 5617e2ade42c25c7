/* A loop that stays on the host says so even if the cause is in a system header.
 * report: gpu_iterations == 0
 */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>

int main(void)
{
    char text[] = "4 loops";
    int digits = 0, failures = 0;
#pragma offload
    for (int i = 0; i < 7; i++)
        digits += isdigit(text[i]) != 0; /* warning: ctype.* cannot run on a GPU */
    errno = 0;
#pragma offload
    for (int i = 0; i < 7; i++)
        failures += errno != 0; /* warning: errno.* cannot run on a GPU */
    printf("%d %d\n", digits, failures);
    return 0;
}
