/* A sum that is still on the device keeps its value, whatever happens before it is used.
 * flags: -O2
 * flags: -O3 -fPIC -flto
 * with: vectors/operations.c
 * run: OFFLOAD_DEVICE=gpu
 * run: OFFLOAD_DEVICE=hybrid
 * run: OFFLOAD_THREADS=2
 * off gpu: in order
 */
#include <sys/wait.h>
#include <unistd.h>

#include "../ordinary/digest.h"
#include "vectors/operations.h"

enum { SIZE = 512, DEPTH = 300 /* more sums than the device has room for */ };
static double signs[SIZE], x[SIZE], y[SIZE];

static void descend(int depth)
{
    double half = dot(SIZE - depth, signs, signs) / 2;
    if (depth < DEPTH)
        descend(depth + 1);
    axpy(SIZE, half * depth, signs, x);
}

/* Users that are not on the GPU, or do not take futures; and sources that give none. */
static void hand_to_host(int n)
{
    scale_on_cpu(SIZE, dot(n, signs, signs) / 256, y);
    add_if_positive(SIZE, -dot(n, signs, signs), y);
    add_if_positive(SIZE, dot(n, signs, signs), y);
    set_first(dot(n, signs, signs) - 1, y);
    axpy(SIZE, first_of(y) / 4, signs, y);
    axpy(0, dot(n, signs, signs), signs, y);
    axpy(SIZE, dot(n, signs, signs) / dot(n / 2, signs, signs), signs, y);
    double sum = dot(n, signs, signs);
    axpy(SIZE, sum * sum, signs, y);
}

static void use_in_child(void)
{
    double sum = dot(SIZE, signs, signs);
    fflush(stdout);
    pid_t child = fork();
    waitpid(child ? child : getpid(), NULL, 0);
    set_first(sum, signs);
    SHOW(signs);
    fflush(stdout);
    if (!child)
        _exit(0);
}

int main(void)
{
    for (int k = 0; k < SIZE; k++)
        signs[k] = k % 2 ? 1 : -1, y[k] = k % 5;
    axpy(SIZE, dot(SIZE, signs, signs), signs, x);
    descend(0);
    descend(DEPTH - 3);
    SHOW(x);
    for (int step = 0; step < 4; step++)
        hand_to_host(step == 2 ? 0 : SIZE);
    SHOW(y);
    use_in_child();
}
