/* stdout writes to an array that a region reads, stdin reads one that a region writes, and a stream
 * that exit flushes calls a function of the program's.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <unistd.h>

enum { N = 256 };

static char output[N], input[N];

static ssize_t write_input(void *cookie, const char *text, size_t size)
{
    (void)cookie, (void)text;
    return write(1, input, 8) == 8 ? (ssize_t)size : 0;
}

int main(void)
{
    FILE *real = stdout;
    stdout = fmemopen(output, sizeof output, "w");
    stdin = fmemopen(input, sizeof input, "r");
    setbuf(stdout, NULL);
    setbuf(stdin, NULL);
    fputs("last", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_input}));
    for (int round = 0; round < 3; round++) {
        int count = 0;
        fprintf(real, "%c", getchar() + '0');
        printf("xxx %d", round);
#pragma offload
        for (int i = 0; i < N; i++) {
            count += output[i] == 'x';
            input[i] = (char)(round + 1);
        }
        puts("x");
#pragma offload
        for (int i = 0; i < N; i++)
            count += output[i] == 'x';
        fprintf(real, " %d\n", count);
    }
    stdout = real;
    fflush(stdout);
#pragma offload
    for (int i = 0; i < N; i++)
        input[i] = i == 7 ? '\n' : 'z';
    return 0;
}
