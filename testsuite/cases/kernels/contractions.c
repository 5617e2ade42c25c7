/* Contractions in many spellings run in tiles, at sizes that are no multiple of a tile.  All values
 * are small whole numbers, so the order of a sum does not show.
 * flags: -O2 -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu
 */
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, int m, int depth, const float *a, const float *b, float *c)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            float sum = 0;
            for (int k = 0; k < depth; k++) /* note: tiles */
                sum += a[i * depth + k] * b[k * m + j];
            c[i * m + j] = sum > 0 ? sum : c[i * m + j];
        }
}

static void scale_and_add(int n, int m, int depth, double a[n][depth], double b[depth][m],
                          double c[n][m])
{
#pragma offload
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++)
            c[i][j] *= 3;
        for (int k = 0; k < depth; k++) /* note: tiles */
            for (int j = 0; j < m; j++)
                c[i][j] -= 2 * a[i][k] * b[k][j];
    }
}

static void covariance(int n, int depth, const float *data, float *out)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) {
            out[i * n + j] = 1;
            for (int k = 0; k < depth; k++) /* note: tiles */
                out[i * n + j] += data[k * n + i] * data[k * n + j];
            out[j * n + i] = out[i * n + j];
        }
}

static void lower_triangle(int n, int depth, double **a, double **c)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int k = 0; k < depth; k++) /* note: tiles */
            for (int j = 0; j <= i; j++)
                c[i][j] += a[i][k] * a[j][k];
}

static void shortest_paths(int planes, int n, int depth, const int *a, const int *b, int *c)
{
#pragma offload
    for (int p = 0; p < planes; p++)
        for (int i = 0; i < n; i++)
            for (int j = n - 1; j >= 0; j--) {
                int best = 3;
                for (int k = 0; k < depth; k++) { /* note: tiles */
                    int length = a[(p * n + i) * depth + k] + b[(p * n + j) * depth + k] + k;
                    best = length < best ? length : best;
                }
                c[(p * n + i) * n + j] = best;
            }
}

enum { SIZE = 530 * 530 };

#define DEFINE(T)                                                \
    static T *new_##T(unsigned seed)                             \
    {                                                            \
        T *values = malloc(SIZE * sizeof *values);               \
        for (unsigned k = 0; k < SIZE; k++)                      \
            values[k] = (T)((k * seed * 2654435761U) >> 29) - 3; \
        return values;                                           \
    }                                                            \
    static void print_##T(const char *name, const T *values)     \
    {                                                            \
        double sum = 0;                                          \
        for (int k = 0; k < SIZE; k++)                           \
            sum += (double)values[k] * (k % 1009 + 1);           \
        printf("%s %.1f\n", name, sum);                          \
    }
DEFINE(int)
DEFINE(float)
DEFINE(double)

int main(void)
{
    float *a = new_float(1), *b = new_float(3), *c = new_float(5);
    double *x = new_double(1), *y = new_double(3), *z = new_double(5), *rows[2][515];
    int *u = new_int(1), *v = new_int(3), *w = new_int(5);
    multiply(513, 517, 19, a, b, c);
    print_float("large", c);
    multiply(21, 37, 45, a, b, c);
    print_float("too small for tiles", c);
    scale_and_add(515, 513, 16, (void *)x, (void *)y, (void *)z);
    print_double("i-k-j", z);
    scale_and_add(9, 40, 5, (void *)x, (void *)y, (void *)z);
    print_double("small i-k-j", z);
    covariance(514, 17, a, c);
    print_float("upper triangle", c);
    for (long i = 0; i < 515; i++) {
        rows[0][i] = x + (514 - i) * 18;
        rows[1][i] = z + i * (i + 1) / 2;
    }
    lower_triangle(515, 18, rows[0], rows[1]);
    print_double("row pointers", z);
    shortest_paths(5, 230, 17, u, v, w);
    print_int("planes", w);
    return 0;
}
