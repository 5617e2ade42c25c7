/* Too much output sends the loop to CPU threads, and too large an array sends the loop to the host.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: it prints more than a GPU can hold
 * stderr: variable-length array that is too long
 * report: gpu_iterations == 0 and cpu_iterations == 130010
 */
#include <stdio.h>

#define SEVEN(x) x, x, x, x, x, x, x

int main(int argc, char **argv)
{
    FILE *nowhere = fopen("/dev/null", "w");
    int length = 30000000 * argc, sum = argv == NULL;
    const char *format = argc > 0 ? "%d\n" : "";
#pragma offload
    for (int i = 0; i < 130000; i++)
        fprintf(nowhere, format, i, SEVEN(1), SEVEN(2), SEVEN(3), SEVEN(4));
#pragma offload
    for (int i = 0; i < 10; i++) {
        if (argv[0][0])
            continue;
        int row[length];
        for (int j = 0; j < length; j++)
            row[j] = i * j;
        sum += row[i * i];
    }
    printf("%d\n", sum);
    return fclose(nowhere);
}
