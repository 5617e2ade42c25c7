/* Loops that are not independent, in ways that only the data shows.  The argument picks one. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 8 };

struct body {
    int id;
    double position[3];
};

struct world {
    long count;
    struct body *bodies;
};

int before[N] = {0, 0, 1, 2, 3, 4, 5, 6};
short grid[N][4];
void record(int *slots, int slot, int entry, int value); /* in record.c */

int main(int argc, char **argv)
{
    int *a = calloc(N, sizeof *a);
    float **rows = malloc(N * sizeof *rows), *cells = calloc(4L * N, sizeof *cells);
    struct world *world = malloc(sizeof *world);
    long total = 0;
    *world = (struct world){N, calloc(N, sizeof(struct body))};
    for (int i = 0; i < N; i++)
        rows[i] = cells + 4 * i;

    switch (argc > 1 ? *argv[1] : 0) {
    case 'a':
#pragma offload independent
        for (int i = 0; i < N; i++)
            a[i] = a[before[i]] + 1;
        break;
    case 'g':
#pragma offload independent
        for (int i = 0; i < N; i++)
            grid[i][2] = (short)(grid[before[i]][2] - 1);
        break;
    case 'm':
#pragma offload independent
        for (int i = 0; i < N; i++)
            world->bodies[i].position[1] = world->bodies[before[i]].position[1] + 0.001;
        break;
    case 'r':
#pragma offload independent
        for (int i = 0; i < N; i++)
            rows[i][3] = rows[before[i]][3] + 0.5F;
        break;
    case 'c':
    case 'v':
#pragma offload independent
        for (int i = 0; i < N; i++)
            record(a, *argv[1] == 'c' ? before[i] : i, *argv[1] == 'v' ? before[i] : i, i);
        break;
    case 'l': {
        int local[argc * N];
#pragma offload independent
        for (int i = 0; i < N; i++)
            local[before[i] + 3] = i;
        total = local[3];
        break;
    }
    case 'e': /* every order gives the same values */
#pragma offload independent
        for (int i = 0; i < N; i++) {
            if (!a[before[i]])
                a[before[i]] = before[i] + 1;
            grid[i][0] = (short)a[before[i]];
        }
        break;
    default:
#pragma offload independent
        for (int i = 1; i < N; i++) {
            total += a[before[i]];
            a[i] = 5;
        }
    }
    printf("%d %ld\n", a[N - 1], total);
    return 0;
}
