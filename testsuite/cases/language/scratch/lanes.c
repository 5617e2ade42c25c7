/* Only the first may keep its lanes' locals in one column. */
#include "lanes.h"

#include <string.h>

void add_moments(int *out, const int *in, const int *weights, int count, int group)
{
    int moments[3][LANES] = {0};
    for (int k = 0; k < count; k++) {
        int weight = weights[k], scaled[LANES];
        for (int l = 0; l < LANES; l++)
            scaled[l] = weight * in[group * LANES + l] + l;
        for (int power = 0; power < 3; power++)
            for (int l = 0; l < LANES; l++)
                moments[power][l] += scaled[l] << power;
    }
    for (int l = 0; l < LANES; l++)
        out[group * LANES + l] += moments[0][l] + moments[1][l] - moments[2][l];
}

void add_neighbours(int *out, const int *in, const int *weights, int count, int group)
{
    int own[LANES];
    for (int l = 0; l < LANES; l++)
        own[l] = in[group * LANES + l] * weights[count - 1];
    for (int l = 0; l < LANES; l++)
        out[group * LANES + l] += own[(l + 1) % LANES];
}

void add_first_lane(int *out, const int *in, const int *weights, int count, int group)
{
    int own[LANES];
    for (int l = 0; l < LANES; l++)
        own[l] = in[group * LANES + l] * weights[count - 1];
    int first = own[0];
    for (int l = 0; l < LANES; l++)
        out[group * LANES + l] += own[l] + first;
}

void add_total(int *out, const int *in, const int *weights, int count, int group)
{
    int own[LANES], total = 0;
    for (int l = 0; l < LANES; l++)
        own[l] = in[group * LANES + l] * weights[count - 1];
    for (int l = 0; l < LANES; l++)
        total += own[l];
    for (int l = 0; l < LANES; l++)
        out[group * LANES + l] += total;
}

void add_after_partial_fill(int *out, const int *in, const int *weights, int count, int group)
{
    int own[LANES];
    for (int l = 0; l < LANES; l++)
        own[l] = in[group * LANES + l] * weights[count - 1];
    memset(own, 0, sizeof own / 2);
    for (int l = 0; l < LANES; l++)
        out[group * LANES + l] += own[l];
}

void add_from_own_row(int *out, const int *in, const int *weights, int count, int group)
{
    int rows[3][LANES];
    for (int row = 0; row < 3; row++)
        for (int l = 0; l < LANES; l++)
            rows[row][l] = in[group * LANES + l] * weights[count - 1] + row;
    for (int l = 0; l < LANES; l++)
        out[group * LANES + l] += rows[(int)(l * 0.125)][l];
}
