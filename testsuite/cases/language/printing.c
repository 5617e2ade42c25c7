/* Output comes in the order of the iterations: from inner loops, recursive callees and other files.
 * with: printing/report.c
 * flags: -O2 -D_FORTIFY_SOURCE=2
 * stderr: ^first\nlast\n(offload: .*one CPU thread.*\n)*$
 */
#include <stdio.h>

enum { N = 700, M = 40 };

void report(int row, int column, const char *what);

static const char *const colours[] = {"red", "green", "blue"};
static double table[N][M];

static void count_down(int n)
{
    if (n == 0)
        return;
    printf("%d ", n);
    count_down(n - 1);
    putchar('.');
}

int main(int argc, char **argv)
{
    const char *format = argc > 5 ? argv[0] : "%ld|%g\n";
    long sum = 0;
    printf("before\n");
#pragma offload
    for (int i = N - 1; i >= 0; i--) {
        char tag[4] = {'a' + i % 26, 'b', 'c', 'd'}, name[] = "row ?";
        name[4] = '0' + i % 10;
        for (int j = 0; j < M; j++) {
            table[i][j] = i + j / 8.0;
            if ((i * M + j) % 997 < 2)
                printf("%5d %-*d %.3f%%\n", i, 4, j, table[i][j]);
        }
        sum += i;
        if (i % 50 == 0) {
            printf("%s %.4s %.*s %s %c %zu %hhd\n", name, tag, i % 3, tag, colours[i % 3], tag[0],
                   sizeof tag, (char)i);
            printf(format, -(1L << 40), i * 0.5f);
            puts(name);
            fputs("plain\n", stdout);
            fflush(stdout);
        }
        if (i == 0 || i == N - 1)
            fprintf(stderr, i ? "first\n" : "last\n");
    }
    printf("between %ld\n", sum);
#pragma offload collapse(2)
    for (int i = 0; i < N; i++)
        for (int j = 0; j < M; j++)
            if (i % 300 == 1 && j % 9 == 0)
                report(i, j, colours[j % 3]);
#pragma offload
    for (int i = 0; i < 9; i++) {
        count_down(i);
        printf("\n");
    }
    return 0;
}
