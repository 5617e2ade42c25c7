/* A scatter with repeated indices stays parallel, for elements of any size and under a condition.
 */
#include <stdio.h>

enum { N = 6000, CELLS = 101 };
static int cell[N], who[CELLS];
static char letter[CELLS];
static struct sample {
    double x, y, z;
} latest[CELLS];

int main(void)
{
    for (int i = 0; i < N; i++)
        cell[i] = (int)(i * 2654435761U % CELLS);
    for (int run = 1; run < 4; run++) {
#pragma offload
        for (int i = 0; i < N; i++)
            who[cell[i]] = i * run;
#pragma offload
        for (int i = N - 1; i >= 0; i--)
            if (i % 3 == run % 3)
                letter[cell[i]] = (char)('a' + i % 26);
#pragma offload
        for (int i = 0; i < N; i++)
            latest[cell[i]] = (struct sample){i, -i, run};
    }
    for (int k = 0; k < CELLS; k++)
        printf("%d %c %g %g %g\n", who[k], letter[k], latest[k].x, latest[k].y, latest[k].z);
    return 0;
}
