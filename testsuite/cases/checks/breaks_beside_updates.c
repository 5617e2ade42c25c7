/* A break from an inner loop decides which elements are updated.  A census must not take it for
 * always taken, and an update whose old value decides it does not commute.
 * stderr: runs in order|^$
 * report: gpu_iterations >= 64
 */
#include <stdio.h>

enum { ROWS = 64, COLUMNS = 20, BINS = 37 };
static int bin[ROWS * COLUMNS], count[BINS], steps[ROWS];
static unsigned char level[BINS], seen[BINS];

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < ROWS * COLUMNS; k++)
        bin[k] = (int)(k * 2654435761U % BINS);
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            if (i * COLUMNS + j == argc * 50)
                break;
            count[bin[i * COLUMNS + j]] += j;
        }
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            if (level[bin[i * COLUMNS + j]] >= 9)
                break;
            level[bin[i * COLUMNS + j]]++;
            steps[i]++;
        }
#pragma offload
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) {
            if (seen[bin[i * COLUMNS + j]])
                break;
            seen[bin[i * COLUMNS + j]] = 1;
        }
    for (int k = 0; k < BINS; k++)
        printf("%d %d %d %d\n", count[k], level[k], seen[k], steps[k]);
    return 0;
}
