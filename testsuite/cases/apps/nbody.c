/* Leapfrog n-body: a disc of light particles moved by a star and a few planets.
 * Exercises: an array of structs in which a loop writes one field and reads
 * other fields of other elements; helpers from another file.
 *
 * Hand-placed copies would move 720928 bytes.
 * with: nbody/gravity.c
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 720928
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include "nbody/body.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long long state = 2024;

static double uniform(void)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (state >> 11) / 9007199254740992.0;
}

static void accelerate(body *b, int n, int nmassive)
{
#pragma offload
    for (int i = 0; i < n; i++) {
        vec3 a = {0, 0, 0};
        for (int j = 0; j < nmassive; j++) {
            if (j == i)
                continue;
            add_scaled(&a, b[j].mass, pull(&b[i], &b[j]));
        }
        b[i].acc = a;
    }
}

static double kinetic(const body *b, int n)
{
    double e = 0.0;
#pragma offload
    for (const body *p = b; p < b + n; p++)
        e += 0.5 * p->mass * norm2(p->vel);
    return e;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 4096;
    int steps = argc > 2 ? atoi(argv[2]) : 12;
    if (n < 2 || steps < 0) {
        fprintf(stderr, "usage: %s [bodies >= 2] [steps]\n", argv[0]);
        return 2;
    }
    int nmassive = 1 + n / 128;
    double dt = 0.02;
    body *b = calloc(n, sizeof *b);

    softening = 0.05;
    b[0].mass = 1.0;
    for (int i = 1; i < n; i++) {
        double r = 1.0 + 2.0 * uniform();
        double phi = 2.0 * M_PI * uniform();
        double v = 1.0 / sqrt(r);
        b[i].pos = (vec3){r * cos(phi), r * sin(phi), 0.1 * (uniform() - 0.5)};
        b[i].vel = (vec3){-v * sin(phi), v * cos(phi), 0.0};
        b[i].mass = i < nmassive ? 0.05 / nmassive : 1e-6;
        b[i].id = i;
    }

    accelerate(b, n, nmassive);
    for (int s = 1; s <= steps; s++) {
#pragma offload
        for (int i = 0; i < n; i++) {
            add_scaled(&b[i].vel, 0.5 * dt, b[i].acc);
            add_scaled(&b[i].pos, dt, b[i].vel);
        }
        accelerate(b, n, nmassive);
#pragma offload
        for (int i = 0; i < n; i++)
            add_scaled(&b[i].vel, 0.5 * dt, b[i].acc);
        if (s % 4 == 0)
            printf("step %d kinetic %.9e\n", s, kinetic(b, n));
    }

    double lz = 0.0;
    const body *outer = b;
    for (int i = 0; i < n; i++) {
        lz += b[i].mass * (b[i].pos.x * b[i].vel.y - b[i].pos.y * b[i].vel.x);
        if (norm2(b[i].pos) > norm2(outer->pos))
            outer = &b[i];
    }
    printf("angular momentum %.9e\n", lz);
    printf("outermost body %d at %.9e %.9e\n", outer->id, outer->pos.x, outer->pos.y);
    free(b);
    return 0;
}
