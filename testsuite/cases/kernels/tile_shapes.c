/* The size of a contraction decides the shape of its tiles.  Triangles reach each shape with half
 * the work.  All values are small whole numbers, so the order of a sum does not show.
 * flags: -O2 -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu
 */
#include <stdio.h>

enum { MOST = 3549, DEPTH = 17 };

static float a[MOST][DEPTH], b[DEPTH][MOST], c[MOST][MOST];

static void multiply(int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            float sum = -0.0F;
            for (int k = 0; k < DEPTH; k++) /* note: tiles */
                sum -= a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

static void add_distances(int n)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int k = 0; k < DEPTH; k++) /* note: tiles */
            for (int j = i; j < n; j++)
                c[i][j] += (a[i][k] - b[k][j]) * (a[i][k] - b[k][j]);
}

static void print(int n)
{
    double sum = 0;
    int negative = 0;
    for (int i = 0; i <= n && i < MOST; i++)
        for (int j = 0; j <= n && j < MOST; j++) {
            sum += (double)c[i][j] * ((i * 31 + j) % 1009 + 1);
            negative += !!__builtin_signbit(c[i][j]);
        }
    printf("%d: %.0f, %d negative\n", n, sum, negative);
}

int main(void)
{
    for (unsigned i = 0; i < MOST; i++)
        for (unsigned k = 0; k < DEPTH; k++) {
            a[i][k] = i % 16 ? (float)((i * DEPTH + k) * 2654435761U >> 29) - 3 : 0;
            b[k][i] = (float)((i * DEPTH + k) * 2246822519U >> 29);
        }
    static const int sizes[] = {183, 889, 1777};
    for (int k = 0; k < 3; k++) {
        multiply(sizes[k]);
        add_distances(sizes[k]);
        print(sizes[k]);
    }
    multiply(MOST);
    print(MOST);
    return 0;
}
