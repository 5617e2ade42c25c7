/* An inner loop's minimum or maximum ends with the zero that the sequential loop ends with, and the
 * usual way to write one is still shared among threads.
 * flags: -O2 -fplugin-arg-offload-report
 */
#include <math.h>
#include <stdio.h>

enum { ROWS = 24, COLUMNS = 700, SIDE = 512, DEPTH = 16 };
static double x[ROWS][COLUMNS], start[ROWS], out[ROWS], scaled[ROWS][COLUMNS];
static float narrow[ROWS][COLUMNS], left[SIDE][DEPTH], right[DEPTH][SIDE], paths[SIDE][SIDE];

static unsigned draw(void)
{
    static unsigned state = 1;
    return (state = state * 1664525 + 1013904223) >> 16;
}

static double mostly_positive(unsigned one_in)
{
    return draw() % one_in ? 1 + draw() % 9 : draw() % 2 ? 0.0 : -0.0;
}

static void print_out(void)
{
    for (int i = 0; i < ROWS; i++)
        printf(" %g", out[i]);
    printf("\n");
}

static void first_minimum(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double m = start[i];
        for (int j = 0; j < COLUMNS; j++) /* note: divide this loop */
            if (x[i][j] < m)
                m = x[i][j];
        out[i] = m;
    }
}

static void maximum_of_some(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        float m = -100;
        for (long j = 0; j < COLUMNS; j++) /* note: divide this loop */
            if (j % 3 && -narrow[i][j] > m)
                m = -narrow[i][j];
        out[i] = m;
    }
}

static void minimum_beside_stores(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double m = start[i];
        for (int j = COLUMNS - 1; j >= 0; j--) { /* note: divide this loop */
            double e = scaled[i][j] = 2 * x[i][j];
            m = e < m ? e : m;
        }
        out[i] = m;
    }
}

static void last_minimum(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double m = start[i];
        for (int j = 0; j < COLUMNS; j++)
            if (x[i][j] <= m)
                m = x[i][j];
        out[i] = m;
    }
}

static void last_magnitude(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double m = start[i];
        for (int j = 0; j < COLUMNS; j++)
            if (fabs(x[i][j]) <= m)
                m = fabs(x[i][j]);
        out[i] = m;
    }
}

static void minimum_of_a_block(void)
{
#pragma offload
    for (int i = 0; i < ROWS; i++) {
        double m = 100;
        for (int j = 0; j < COLUMNS; j += 35)
            for (int k = 0; k < 35; k++)
                if (x[i][j + k] < m)
                    m = x[i][j + k];
        out[i] = m;
    }
}

static void shortest_paths(int n, int depth)
{
#pragma offload
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float m = 100;
            for (int k = 0; k < depth; k++) /* note: tiles */
                if (left[i][k] + right[k][j] < m)
                    m = left[i][k] + right[k][j];
            paths[i][j] = m;
        }
    unsigned signs = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            signs = signs * 31 + !!signbit(paths[i][j]);
    printf("%u\n", signs);
}

int main(void)
{
    void (*const loops[])(void) = {first_minimum, maximum_of_some, minimum_beside_stores,
                                   last_minimum,  last_magnitude,  minimum_of_a_block};
    for (int i = 0; i < ROWS; i++) {
        start[i] = mostly_positive(3);
        for (int j = 0; j < COLUMNS; j++)
            narrow[i][j] = x[i][j] = mostly_positive(i % 2 ? 20 : 300);
    }
    for (size_t k = 0; k < sizeof loops / sizeof *loops; k++) {
        loops[k]();
        print_out();
    }
    for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < DEPTH; k++) {
            left[i][k] = mostly_positive(2);
            right[k][i] = mostly_positive(2);
        }
    shortest_paths(SIDE, DEPTH);
    shortest_paths(9, DEPTH);
    return 0;
}
