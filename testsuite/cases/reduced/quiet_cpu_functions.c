/* GCC's optimiser has nothing to say about the functions that the plugin writes for CPU threads.
 * stderr: runs in order|^$
 * report: runs >= 2
 */
#include <stdio.h>

__attribute__((noipa)) static void bound_with_a_test(int i, const int *same, unsigned *out)
{
#pragma offload
    for (int m = 0; m < 4 - (same[i] != i); m++)
        out[m] = i + m;
}

__attribute__((noipa)) static void wrapped_rows(int rows, int columns, const unsigned *in,
                                                unsigned short *least)
{
#pragma offload collapse(2)
    for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++) {
            unsigned x = in[i * columns + j] % 999;
            if (x < least[j % rows * columns + i % columns]) {
                least[j % rows * columns + i % columns] = x;
                ((unsigned char *)least)[(i * columns + j) * 2] = i * columns + j;
            }
        }
}

int main(void)
{
    static int same[] = {0, 0, 2};
    static unsigned out[35];
    static unsigned short least[36];
    for (int k = 0; k < 36; k++)
        least[k] = 500;
    bound_with_a_test(1, same, out);
    wrapped_rows(5, 7, out, least);
    printf("%u %u %u\n", out[2], out[3], least[8]);
    return 0;
}
