/* Planes of one array are kept apart by the loop's bounds, with no extra pass.  The second loop
 * does reach from one row to the other.
 * flags: -O2
 * report: regions[0]["launches"] == 2 and regions[0]["cpu_iterations"] == 0
 * stderr: in order
 */
#include "../ordinary/digest.h"

enum { N = 13 };
static unsigned planes[3][N][N], rows[4 * N][N];

__attribute__((noipa)) static void fill(int n, int column)
{
#pragma offload
    for (int i = 1; i < n; i++) {
        planes[0][i][column] = scatter(i);
        planes[1][i][column] = planes[2][i][column] + 1;
        planes[2][i][column] = i;
    }
}

__attribute__((noipa)) static void spread(int n, int column)
{
#pragma offload
    for (int i = 0; i < n; i++)
        rows[i + N][column] = rows[i][column] * 3 + i;
}

int main(void)
{
    fill(N, 2);
    fill(N - 1, 2);
    spread(3 * N, 1);
    SHOW(planes), SHOW(rows);
}
