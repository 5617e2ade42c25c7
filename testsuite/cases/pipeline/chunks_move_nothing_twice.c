/* However a run is cut, its halos and its table go up once, its reduction keeps its bits, and
 * output that nobody reads stays on the device.  Cells are wide so that few iterations move much.
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=equal OFFLOAD_THREADS=1
 * run: OFFLOAD_DEVICE=gpu OFFLOAD_CHUNKS=Proportional OFFLOAD_THREADS=3
 * report: cpu_iterations == 0 and all(r["launches"] > r["runs"] for r in regions[:2])
 * report: regions[2]["launches"] == regions[2]["runs"]
 * report: bytes_to_device <= 5 * 128 * 20001 + 8 * 1000
 * report: bytes_to_host <= 3 * 128 * 20001 + 100
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 20001, WIDTH = 16, ENTRIES = 1000 };

typedef double cell[WIDTH];

static double table[ENTRIES];

/* The seed keeps it on the host. */
static void fill(cell *cells, volatile int seed)
{
    for (int i = 0; i < CELLS; i++)
        for (int k = 0; k < WIDTH; k++)
            cells[i][k] = 1.0 / (1 + (i * 7 + k + seed) % 1013);
}

static void smooth(cell *to, cell *from)
{
#pragma offload
    for (int i = 1; i < CELLS - 1; i++)
        for (int k = 0; k < WIDTH; k++)
            to[i][k] = from[i - 1][k] + from[i + 1][k] * table[(int)(999 * from[i][k])];
}

static double total(cell *cells, int *where)
{
    double sum = 0, least = 2;
    int at = -1;
#pragma offload
    for (int i = 0; i < CELLS; i++) {
        sum += cells[i][3] * 1e10 + 0.1;
        if (cells[i][5] < least) {
            least = cells[i][5];
            at = i;
        }
    }
    *where = at;
    return sum;
}

/* A chunk of this would write columns, and need the gaps between them. */
static void transpose(double *to, cell *from)
{
#pragma offload
    for (int i = 0; i < CELLS; i++)
        for (int k = 0; k < WIDTH; k++)
            to[k * CELLS + i] = from[i][k];
}

int main(void)
{
    cell *in = malloc(CELLS * sizeof *in), *out = malloc(CELLS * sizeof *out);
    for (int k = 0; k < ENTRIES; k++)
        table[k] = k % 13;
    for (int pass = 0; pass < 3; pass++) {
        double sum = 0;
        fill(in, pass);
        smooth(out, in);
        for (int i = 1; i < CELLS - 1; i++)
            for (int k = 0; k < WIDTH; k++)
                sum += out[i][k] * (i % 5);
        printf("%.6f\n", sum);
    }

    int first_at, second_at;
    fill(in, 3);
    double in_chunks = total(in, &first_at), resident = total(in, &second_at);
    printf("%.6e %d %d %d\n", in_chunks, !memcmp(&in_chunks, &resident, sizeof resident), first_at,
           second_at);

    fill(in, 4);
    transpose(*out, in);
    printf("%.6f\n", out[77][3]);
    free(in);
    free(out);
    return 0;
}
