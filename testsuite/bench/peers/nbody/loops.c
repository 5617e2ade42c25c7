/* nbody with directives: ours, and OpenMP's and OpenACC's with hand-placed data clauses. */
#include "data.h"

/* The formatter takes clauses for expressions. */
/* clang-format off */

#define LOOP OMP(target teams distribute parallel for simd TEAMS_FOR(N))                           \
             ACC(parallel loop gang worker vector GANGS_FOR(N) present(b[0:N])) HOST(parallel for) OFFLOAD
static void compute(void)
{
    Body *b = Bodies;
    OMP(target data map(tofrom: b[0:N]))
    ACC(data copy(b[0:N]))
    for (int t = 0; t < STEPS; t++) {
        LOOP
        for (int i = 0; i < N; i++) {
            float x = b[i].x, y = b[i].y, z = b[i].z, ax = 0, ay = 0, az = 0;
            for (int j = 0; j < N; j++) {
                float dx = b[j].x - x, dy = b[j].y - y, dz = b[j].z - z;
                float inv = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f),
                      f = b[j].m * inv * inv * inv;
                ax += f * dx;
                ay += f * dy;
                az += f * dz;
            }
            b[i].vx += DT * ax;
            b[i].vy += DT * ay;
            b[i].vz += DT * az;
        }
        LOOP
        for (int i = 0; i < N; i++) {
            b[i].x += DT * b[i].vx;
            b[i].y += DT * b[i].vy;
            b[i].z += DT * b[i].vz;
        }
    }
}
