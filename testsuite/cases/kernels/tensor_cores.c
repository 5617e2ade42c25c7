/* Products of doubles run on the tensor cores, in tiles of each size and with trips that fill no
 * stage.  What pads them must leave infinities, and the sign of a zero, as they are.  Other values
 * are small whole numbers, so every bit of a result must be the plain program's.
 * flags: -O2 -fplugin-arg-offload-report
 * run: OFFLOAD_DEVICE=gpu
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_POINTS = 1800 * 1800, MOST_OPERANDS = 1800 * 20 };

static double a[MOST_OPERANDS], b[MOST_OPERANDS], c[MOST_POINTS];

static void multiply(int n, int m, int depth)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            double sum = -0.0;
            for (int k = 0; k < depth; k++) /* note: tiles */
                sum += a[i * depth + k] * b[k * m + j];
            c[i * m + j] = sum;
        }
}

static void subtract_both_transposed(int planes, int n, int m, int depth)
{
#pragma offload
    for (int p = 0; p < planes; p++)
        for (int i = 0; i < n; i++)
            for (int j = 0; j < m; j++) {
                double sum = -0.0;
                for (int k = 0; k < depth; k++) /* note: tiles */
                    sum -= b[(p * m + j) * depth + k] * a[(p * depth + k) * n + i];
                c[(p * n + i) * m + j] = sum;
            }
}

static void update_triangle(int n, int depth, double scale)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int k = 0; k < depth; k++) /* note: tiles */
            for (int j = 0; j <= i; j++)
                c[i * n + j] -= scale * a[i * depth + k] * b[j * depth + k];
}

/* This is no product of a row's operand and a column's. */
static void add_squares(int n, int depth)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < depth; k++) { /* note: tiles */
                double product = a[k * n + i] * b[k * n + j];
                c[i * n + j] += product * product;
            }
}

/* One item in 16 is a zero at every trip, and the first and last trips have some infinities. */
static void fill(double *to, int planes, int items, int depth, int along_depth, double sign)
{
    for (int n = 0; n < planes * items * depth; n++) {
        int item = along_depth ? n / depth : n % items,
            trip = (along_depth ? n : n / items) % depth;
        double value = item % 16 == 3 ? 0 : 1 + (n * 2654435761U >> 29);
        if ((item % 16 == 5 && trip == 0) || (item % 16 == 8 && trip == depth - 1))
            value = INFINITY;
        to[n] = item % 3 ? value : sign * value;
    }
}

static void print(const char *name, int points)
{
    unsigned long digest = 0;
    int nans = 0, infinities = 0, negative_zeros = 0;
    for (int n = 0; n < points; n++) {
        unsigned long bits = 1;
        if (!isnan(c[n]))
            memcpy(&bits, &c[n], sizeof bits);
        digest = (digest ^ digest >> 29 ^ bits) * 0x9e3779b97f4a7c15;
        nans += !!isnan(c[n]);
        infinities += !!isinf(c[n]);
        negative_zeros += c[n] == 0 && signbit(c[n]);
        c[n] = -0.0;
    }
    printf("%s: %d NaN, %d infinite, %d -0, digest %lu\n", name, nans, infinities, negative_zeros,
           digest);
}

int main(void)
{
    static const struct {
        int n, m, depth;
    } sizes[] = {{1795, 1757, 17}, {899, 877, 19}, {259, 263, 63}, {265, 257, 16}};
    for (int k = 0; k < 4; k++) {
        int n = sizes[k].n, m = sizes[k].m, depth = sizes[k].depth;
        fill(a, 1, n, depth, 1, -1);
        fill(b, 1, m, depth, 0, 1);
        multiply(n, m, depth);
        print("product", n * m);
    }
    fill(a, 3, 161, 37, 0, -1);
    fill(b, 3, 149, 37, 1, -1);
    subtract_both_transposed(3, 161, 149, 37);
    print("transposed", 3 * 161 * 149);
    fill(a, 1, 267, 21, 1, -1);
    fill(b, 1, 267, 21, 1, 1);
    update_triangle(267, 21, 0.5);
    print("triangle", 267 * 267);
    add_squares(267, 21);
    print("squares", 267 * 267);
    return 0;
}
