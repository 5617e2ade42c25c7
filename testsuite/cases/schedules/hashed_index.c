/* A product that is meant to wrap fails no check.
 * flags: -O2
 * report: len(regions) == 1 and cpu_iterations == 0
 */
#include "../ordinary/digest.h"

enum { N = 3000, WIDTH = 8 };
static unsigned table[97][WIDTH], picked[N][WIDTH];

int main(void)
{
    for (int i = 0; i < 97 * WIDTH; i++)
        table[i / WIDTH][i % WIDTH] = scatter(i);
#pragma offload
    for (int i = 0; i < N; i++)
        for (int k = 0; k < WIDTH; k++)
            picked[i][k] = table[(i * 2654435761U >> 8) % 97][k] + i;
    SHOW(picked);
}
