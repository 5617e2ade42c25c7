/* An update of one element through an inner loop waits in a register, if nothing can tell.
 * flags: -O2 -fplugin-arg-offload-report -ffp-contract=off
 * report: len(regions) == 4 and cpu_iterations == 0
 */
#include "../ordinary/digest.h"

enum { N = 40 };
static int cost[N][N], path[N][N], running[N][N], least[N];
static unsigned bits[N];
static double table[N][N], products[N][N];

int main(int argc, char **argv)
{
    (void)argv;
    int n = N - 1 + argc;
    for (int i = 0; i < N * N; i++) {
        cost[i / N][i % N] = (int)(scatter(i) % 1000) - 300;
        path[i / N][i % N] = i % 3 ? 900 : -900;
        table[i / N][i % N] = 1.0 / (1 + scatter(i) % 97);
    }
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) {
                int through = cost[i][k] + cost[k][j];
                path[i][j] = through < path[i][j] ? through : path[i][j];
            }
#pragma offload
    for (int i = 0; i < n; i++)
        for (int k = 0; k < i; k++) /* note: divide this loop */
            bits[i] ^= scatter(cost[i][k]);
#pragma offload
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++) {
            least[i] = cost[i][k] < least[i] ? cost[i][k] : least[i];
            running[i][k] = least[i];
        }
#pragma offload
    for (int t = 0; t < n; t++) /* note: changes places */
        for (int r = 0; r < n; r++)
            for (int s = 0; s < n; s++)
                products[r][s] += table[r][t] * table[s][t];
    SHOW(path), SHOW(bits), SHOW(running), SHOW(products);
}
