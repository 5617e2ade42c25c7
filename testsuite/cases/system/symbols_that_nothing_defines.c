/* The program links because every use of these symbols is inlined, dead or weak.
 * flags: -O2
 * flags: -O2 -fPIC -fno-semantic-interposition
 * report: gpu_iterations == 2 * 64
 */
#include <stdio.h>

enum { N = 64 };

void trace(int value);
__attribute__((pure)) int depth_of(int value);
extern int trace_level;
__attribute__((weak)) extern int tuning;
__attribute__((weak)) void hook(int value);

static int is_tracing;
int values[N];

__attribute__((noinline)) int next(int *state)
{
    return *state = (*state * 5 + 1) % 64;
}

inline int draw(int *state)
{
    int first = next(state);
    return values[first] + values[(first + *state) % N] + values[state[1]] + next(state);
}

extern inline __attribute__((gnu_inline)) int draw_twice(int *state)
{
    return next(state) + values[*state] * values[state[1]] + values[next(state)];
}

int checked(int value)
{
    if (is_tracing)
        trace(depth_of(value) + trace_level);
    return value;
}

static int scaled(int value, int loudly)
{
    if (loudly)
        trace(value);
    return 2 * value;
}

int sum_of_draws(int *state, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += draw(state) - draw_twice(state);
    return sum + draw(state) + scaled(count, 0);
}

int main(void)
{
    int state[2] = {1, 2};
#pragma offload
    for (int i = 0; i < N; i++)
        values[i] = i + (&tuning ? 1 : 0);
#pragma offload
    for (int i = 0; i < N; i++)
        values[i] = checked(values[i] + 1);
    if (hook)
        hook(1);
    printf("%d\n", sum_of_draws(state, 5));
}
