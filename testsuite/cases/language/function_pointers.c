/* Calls through pointers: chosen before the loop, from tables, and from each element.  One to a
 * function that a GPU cannot run gives the sequential result.
 * flags: -O2
 * flags: -O0
 * stderr: too many of its iterations reach the call to 'rand' on line 41
 * report: gpu_iterations + cpu_iterations == 7 * 512 and 500 < cpu_iterations <= 512
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 512 };

typedef double unary(double);

struct box {
    double low, high;
};

struct shape {
    const struct kind {
        struct box (*bounds)(const struct shape *);
        void (*grow)(struct shape *, int);
    } * kind;
    double size;
};

static double x[N];
static struct shape shapes[N];

static double twice(double v)
{
    return 2 * v;
}
static double clip(double v)
{
    return v > 100 ? 100 : v;
}
static double noisy(double v)
{
    return v + rand() % 3;
}

static struct box bound_ball(const struct shape *s)
{
    return (struct box){-s->size, s->size};
}
static struct box bound_rod(const struct shape *s)
{
    return (struct box){0, s->size};
}
static void grow_ball(struct shape *s, int by)
{
    s->size += by;
}
static void grow_rod(struct shape *s, int by)
{
    s->size *= by;
}

void map(unary *f)
{
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = f(x[i]);
}

static void show(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += x[i] * i;
    printf("%g\n", sum);
}

int main(int argc, char **argv)
{
    static unary *const table[] = {twice, floor, clip, fabs};
    static const struct kind kinds[] = {{bound_ball, grow_ball}, {bound_rod, grow_rod}};
    (void)argv;
    for (int i = 0; i < N; i++) {
        x[i] = i * 0.75 - 50;
        shapes[i] = (struct shape){&kinds[i % 3 == 0], i};
    }
    unary *chosen = argc > 1 ? twice : clip;
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = chosen(x[i]);
#pragma offload
    for (int i = 0; i < N; i++)
        x[i] = table[i % 4](x[i]);
    show();
#pragma offload
    for (int i = 0; i < N; i++) {
        shapes[i].kind->grow(&shapes[i], 3);
        struct box box = shapes[i].kind->bounds(&shapes[i]);
        x[i] += box.high - box.low;
    }
    show();
    map(twice);
    map(floor);
    map(clip);
    map(noisy);
    show();
}
