/* A global that serves as a temporary ends with its last value, and keeps no inner loop in order.
 * flags: -O2 -fplugin-arg-offload-report
 */
#include "../ordinary/digest.h"

enum { SIDE = 40 };
static int a[SIDE][SIDE][SIDE], ends[SIDE];
int first, second;

static void fill(int n, int m, int depth)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++)           /* note: gets a GPU thread too */
            for (int k = 0; k < depth; k++) { /* note: gets a GPU thread too */
                first = i * 1000 + j * 40 + k;
                a[k][j][i] += first;
            }
}

static void twice(int n, int m)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int last = -1;
        for (int j = 0; j < m; j++) { /* note: divide this loop among them */
            first = a[i][j][0] + j, second = first * 3;
            a[i][j][1] = last = second + 1;
        }
        ends[i] = last;
        for (int j = 1; j < m; j++) { /* note: divide this loop among them */
            first = a[i][j - 1][1] - j;
            a[i][j][2] = first;
        }
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int m = 0; m < SIDE; m += argc + m) {
        fill(SIDE - argc, m, SIDE - m);
        printf("%ld\n", (long)first), SHOW(a);
        twice(7, m);
        printf("%ld\n", (long)first), printf("%ld\n", (long)second), SHOW(ends), SHOW(a);
    }
}
