/* The run is undone at the NaN, after later iterations have made stores that the loop does not.
 * stderr: 'peak' meets a NaN
 * report: gpu_iterations == 9000
 */
#include <math.h>

#include "digest.h"

enum { N = 9000 };
static float in[N];
static int marks[N], kept[2 * N];

int main(void)
{
    for (int i = 0; i < N; i++)
        in[i] = i == 3 ? 99 : i == 10 ? NAN : (float)(scatter(i) % 50);
#pragma offload
    for (int i = 0; i < N; i++)
        marks[i] = 5;
    float peak = 0;
    int count = 0;
#pragma offload
    for (int i = 0; i < N; i++) {
        kept[count++] = i;
        if (i % 3)
            kept[count++] = -i;
        peak = peak > in[i] ? peak : in[i];
        if (peak > 90)
            marks[i] = 1;
    }
    SHOW(marks), SHOW(kept);
}
