/* Products as a network's training code has them: blocked with a `const` length, and summed over a
 * batch of rows beside a second sum.  All values are whole numbers.
 * flags: -O2 -fplugin-arg-offload-report
 */
#include <stddef.h>

#include "../ordinary/digest.h"

enum { MOST = 200 };
static float x[MOST * MOST], d[MOST * MOST], w[MOST * MOST], bias[MOST];

static void forward(float *to, const float *from, int rows, int depth, int columns)
{
    const int block = 4;
#pragma offload
    for (int first = 0; first < rows; first += block)
        for (int o = 0; o < columns; o++) {
            float sums[block];
            for (int r = 0; r < block; r++)
                sums[r] = bias[o];
            for (int k = 0; k < depth; k++) /* note: matrix product */
                for (int r = 0; r < block; r++)
                    sums[r] += from[(first + r) * depth + k] * w[o * depth + k];
            for (int r = 0; r < block; r++)
                to[(first + r) * columns + o] = sums[r];
        }
}

static void backward(float *dw, float *db, int batches, int rows, int depth, int columns)
{
#pragma offload
    for (int o = 0; o < columns; o++) /* note: split into 2 loops */
        for (int b = 0; b < batches; b++)
            for (int t = 0; t < rows; t++) { /* note: matrix product */
                float error = d[b * rows * columns + t * columns + o];
                if (db)
                    db[o] += error;
                for (int k = 0; k < depth; k++)
                    dw[o * depth + k] += x[(b * rows + t) * depth + k] * error;
            }
}

static void sum_planes(int planes, int batches, int rows)
{
#pragma offload
    for (int p = 0; p < planes; p++) {
        float sum = 1;
        for (int b = 0; b < batches; b++)
            for (int t = 0; t < rows; t++)
                sum += x[(p * batches + b) * rows + t];
        bias[p] = sum;
    }
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < MOST * MOST; k++)
        x[k] = (float)(scatter(k) % 5), w[k] = (float)(scatter(k + 1) % 3);
    forward(d, x, 20 * argc, 17, 33), SHOW(d);
    backward(w, bias, 2 + argc, 6, 190, 180), SHOW(w), SHOW(bias);
    backward(w, NULL, 2, 5 * argc, 17, 33), SHOW(w);
    backward(w, bias, -argc, -3, 17, 33), SHOW(w), SHOW(bias);
    for (int batches = -1; batches < 3; batches++)
        sum_planes(5, batches, batches < 0 ? -20 : 20 * argc), SHOW(bias);
}
