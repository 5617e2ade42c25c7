/* A run prints more than the device's buffer holds.  Every line comes once and in order, and the
 * next run starts with an empty buffer.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: it prints more than a GPU can hold
 * report: gpu_iterations == 2 * 10
 */
#include <stdio.h>
#include <string.h>

enum { N = 9000, WIDTH = 4000 };

static char filler[WIDTH];
static int visits[N];

static void print_lines(FILE *file, int count)
{
#pragma offload
    for (int i = 0; i < count; i++)
        fprintf(file, "%d %d %s\n", i, ++visits[i], filler);
}

int main(void)
{
    FILE *file = tmpfile();
    memset(filler, 'x', WIDTH - 1);
    print_lines(file, 10);
    print_lines(file, N);
    print_lines(file, 10);
    rewind(file);
    unsigned long lines = 0, digest = 0;
    for (char line[WIDTH + 32]; fgets(line, sizeof line, file); lines++)
        for (int k = 0; k < 8; k++)
            digest = digest * 31 + line[k] + strlen(line);
    printf("%lu %lu\n", lines, digest);
}
