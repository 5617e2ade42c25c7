/* All-pairs gravity on an array of structs, float, 10 steps. */
#include "../harness.h"
#define N 32768
#define STEPS 10
#define DT 0.01f
typedef struct {
    float x, y, z, m, vx, vy, vz;
} Body;
static Body *Bodies;

static void setup(void)
{
    Bodies = NEW(Body, N);
    for (int i = 0; i < N; i++) {
        Body *b = &Bodies[i];
        b->x = rnd(7 * i);
        b->y = rnd(7 * i + 1);
        b->z = rnd(7 * i + 2);
        b->m = (0.5 + rnd(7 * i + 3)) / N;
        b->vx = 0.01 * rnd(7 * i + 4);
        b->vy = 0.01 * rnd(7 * i + 5);
        b->vz = 0.01 * rnd(7 * i + 6);
    }
}

static double finish(void)
{
    double s = 0;
    for (int i = 0; i < N; i++) {
        Body b = Bodies[i];
        s += weight(i) * (0.1 * (b.x + b.y + b.z) + fabs(b.vx) + fabs(b.vy) + fabs(b.vz));
    }
    free(Bodies);
    return s;
}

static void fetch_results(void)
{
    RESULT(Bodies, N);
}
