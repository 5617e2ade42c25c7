/* Row sums, column sums and all-pairs loops, in shapes that take one lane, many, and many blocks.
 * flags: -O2
 * run: OFFLOAD_DEVICE=gpu
 */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 100000 };

struct body {
    float x, y, mass, force;
    int neighbours;
};

static void row_sums(int rows, int columns, const double *a, const double *x, double *y)
{
#pragma offload
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            y[i] += a[i * columns + j] * x[j];
}

static void column_statistics(int rows, int columns, const double *a, double *range, int *positive)
{
#pragma offload
    for (int j = 0; j < columns; j++) {
        double least = 1, most = -1;
        positive[j] = j;
        for (int i = rows; i > 0; i--) {
            double value = a[(i - 1) * columns + j] * i;
            least = value < least ? value : least;
            most = value > most ? value : most;
            if (value > 0)
                positive[j]++;
        }
        range[j] += most - least;
    }
}

static void all_pairs(int n, struct body *bodies)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        int near = 0;
        for (int j = 0; j < n; j++) {
            if (i == j)
                continue;
            float dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y;
            if (dx * dx + dy * dy < 30) {
                near++;
                bodies[i].force += bodies[j].mass * dx;
            }
        }
        bodies[i].neighbours = near;
    }
}

int main(void)
{
    static const int shapes[][2] = {{3, 33001}, {33001, 3}, {67, 129}, {1, 1}, {5, 0}, {0, 5}};
    static double a[SIZE], x[SIZE], y[SIZE];
    static int counts[SIZE];
    static struct body bodies[600];
    for (int k = 0; k < SIZE; k++) {
        a[k] = k * 7 % 11 - 5;
        x[k] = k % 3;
    }
    for (int shape = 0; shape < 6; shape++) {
        double sum = 0;
        row_sums(shapes[shape][0], shapes[shape][1], a, x, y);
        column_statistics(shapes[shape][0], shapes[shape][1], a, y, counts);
        for (int k = 0; k < 33001; k++)
            sum += (y[k] + 3 * counts[k]) * (k % 101 + 1);
        printf("%.1f\n", sum);
    }
    for (int k = 0; k < 600; k++)
        bodies[k] = (struct body){(float)(k % 23), (float)(k % 19), (float)(k % 5), 1, 0};
    for (int n = 1; n < 600; n *= 23) {
        double sum = 0;
        all_pairs(n, bodies);
        for (int k = 0; k < n; k++)
            sum += (double)(bodies[k].force + (float)bodies[k].neighbours) * (k + 1);
        printf("%.1f\n", sum);
    }
    return 0;
}
