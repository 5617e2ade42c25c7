/* In rows of constant length a diagonal has a stride of its own, which must not pass for the row's.
 * flags: -O2 -fplugin-arg-offload-report
 * report: cpu_iterations == 0 and launches < 4 * 40
 */
#include "../ordinary/digest.h"

enum { N = 40 };
static unsigned m[N][N];

int main(int argc, char **argv)
{
    (void)argv;
    int n = N * argc;
#pragma offload
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            m[i][j] = (unsigned)(i * 7 + j * 13);
        m[i][i] += 5;
        m[i][N - 1 - i] *= 3;
    }
#pragma offload
    for (int i = 0; i < n; i++) { /* note: along wavefronts */
        for (int j = 0; j < i; j++) {
            for (int k = 0; k < j; k++)
                m[i][j] -= m[i][k] * m[k][j];
            m[i][j] ^= m[j][j];
        }
        for (int j = i; j < n; j++)
            for (int k = 0; k < i; k++)
                m[i][j] -= m[i][k] * m[k][j];
    }
    SHOW(m);
}
