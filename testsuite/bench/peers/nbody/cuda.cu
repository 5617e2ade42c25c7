/* nbody in CUDA, as most people would write it, and tuned. */
#include "data.h"

__global__ void kick(Body *b)
{ /* 256 divides N */
    __shared__ float4 tile[256];
    int i = blockIdx.x * 256 + threadIdx.x;
    float x = b[i].x, y = b[i].y, z = b[i].z, ax = 0, ay = 0, az = 0;
    for (int j0 = 0; j0 < N; j0 += 256) {
        const Body *o = &b[j0 + threadIdx.x];
        tile[threadIdx.x] = make_float4(o->x, o->y, o->z, o->m);
        __syncthreads();
        for (int j = 0; j < 256; j++) {
            float dx = tile[j].x - x, dy = tile[j].y - y, dz = tile[j].z - z;
            float inv = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f),
                  f = tile[j].w * inv * inv * inv;
            ax += f * dx;
            ay += f * dy;
            az += f * dz;
        }
        __syncthreads();
    }
    b[i].vx += DT * ax;
    b[i].vy += DT * ay;
    b[i].vz += DT * az;
}

__global__ void drift(Body *b)
{
    int i = blockIdx.x * 256 + threadIdx.x;
    b[i].x += DT * b[i].vx;
    b[i].y += DT * b[i].vy;
    b[i].z += DT * b[i].vz;
}

static void compute(void)
{
    Body *b = dev_copy(Bodies, N);
    for (int t = 0; t < STEPS; t++) {
        TIMED(kick<<<GRID(N)>>>(b));
        TIMED(drift<<<GRID(N)>>>(b));
    }
    dev_fetch(Bodies, b, N);
    dev_free(b);
}
