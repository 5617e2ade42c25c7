/* Each way in which machine code reaches memory, or goes from one version of a function to the
 * other, finds what a region has just written.
 *
 * flags: -O2
 * flags: -O0
 * flags: -Os -fPIC -fexceptions -fcf-protection
 * flags: -O3 -g -march=native -ffp-contract=off -fno-plt -fno-omit-frame-pointer
 * flags: -O2 -flto
 * run: OFFLOAD_DEVICE=gpu
 */
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

enum { N = 4096 };

struct block {
    int items[200];
};

static _Thread_local int own[N];

static APART void renew(int *a)
{
    static int round;
    int first = ++round;
#pragma offload
    for (int i = 0; i < N; i++)
        a[i] = (first + i) % 251;
}

static APART int through_table(int *a, int steps)
{
    int sum = 0;
    for (int k = 0; k < steps; k++)
        switch (k % 7) {
        case 0:
            renew(a);
            break;
        case 1:
            sum += a[1000];
            break;
        case 2:
            sum -= a[2000];
            break;
        case 3:
            sum ^= a[3000];
            break;
        case 4:
            a[4000] = sum;
            break;
        case 5:
            sum *= a[4000] % 3;
            break;
        default:
            sum++;
        }
    return sum;
}

static APART int through_labels(int *a, const char *program)
{
    static const void *const steps[] = {&&stop, &&launch, &&add};
    int sum = 0;
    goto *steps[*program++ - '0'];
launch:
    renew(a);
    goto *steps[*program++ - '0'];
add:
    sum += a[sum * 97 % N];
    goto *steps[*program++ - '0'];
stop:
    return sum;
}

/* The x87 stack, vector registers, the flags and the red zone all hold values at a miss. */
static APART double with_live_registers(const int *a, long double x, double y, int k)
{
    volatile int below[8] = {k, k + 1};
    long double product = x * x;
    int chosen = y > 2 ? a[k] : a[k + 2048];
    return (double)(product + a[k + 1024] * x) + y * chosen + below[1] + (k < 9) * a[3500];
}

static APART int by_assignment(struct block *blocks)
{
    struct block copy = blocks[3];
    blocks[9] = blocks[15];
    blocks[12] = (struct block){0};
    return copy.items[blocks[9].items[5] % 200] + blocks[12].items[3] + blocks[13].items[0];
}

/* GCC makes calls of memset and memmove of these loops. */
static APART void by_idiom(int *restrict to, int *restrict from, int n, int *(*next)(int *))
{
    for (int *row = to; row; row = next(row)) {
        for (int i = 0; i < n; i++)
            row[i] = from[i];
        for (int i = 0; i < n; i++)
            from[i] = 0;
    }
}

static int *nothing(int *row)
{
    return row - row ? row : NULL;
}

static APART int by_index(const int *a, const int *keys, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[keys[i] * 16];
    return sum;
}

static APART int by_member(int *a)
{
    a[0] = 1;
    a[2] = 3;
    a[20] += a[1];
    return a[0] + a[1] + a[3] + a[20];
}

/* One guard serves a pointer and its copies. */
static APART int by_moved_pointer(int *a, int steps)
{
    int sum = *a;
    for (int *down = a + 30, *up = a - 30; steps--; down -= 19, up += 23)
        sum = 3 * sum + down[-1] + (*up += sum % 5);
    return sum;
}

/* A guard before a loop holds inside it only if no trip moves its base, or launches. */
static APART int round_loops(int *a, int *fixed, int launch_at)
{
    int sum = *fixed;
    for (int *at = a; *at % 8; at += 251 + 1)
        sum += *fixed += at[1] & 1;
    for (int k = sum += fixed[1], trip = 0; k % 8 || trip < 3; k++, trip++) {
        sum += fixed[1]++;
        if (trip == launch_at)
            renew(a);
    }
    return sum;
}

static APART void set_on_device(long *scalar, long value)
{
#pragma offload
    for (int i = 0; i < N; i++)
        if (i == 9)
            scalar[i - 9] = value;
}

/* What the device holds of a dead local must not come home over the next frame. */
static APART void leave_local_behind(void)
{
    long local;
    set_on_device(&local, -1);
}

static APART long reuse_frame(void (*flush)(void))
{
    volatile long words[16] = {0};
    long sum = 0;
    flush();
    for (int k = 0; k < 16; k++)
        sum += words[k];
    return sum;
}

static void flush(void)
{
    offload_sync();
}

static int *sorted;

static APART int difference(const int *a, const int *b)
{
    return *a - *b;
}

/* It returns to the C library by a tail call, and qsort then moves what the region wrote. */
static int compare(const void *a, const void *b)
{
    renew(sorted);
    return difference(a, b);
}

static void release(int **block)
{
    printf("%d\n", (*block)[77]);
    free(*block);
}

int main(void)
{
    __attribute__((cleanup(release))) int *a = calloc(N, sizeof *a);
    printf("%d\n", through_table(a, 30));
    printf("%d\n", through_labels(a, "21221212220"));
    renew(a);
    printf("%.17g\n", with_live_registers(a, 1.5L, 2.5, 7));
    renew(a);
    printf("%d\n", by_assignment((struct block *)a));
    renew(a);
    by_idiom(a, a + 2048, 100, nothing);
    printf("%d %d %d %d\n", a[99], a[100], a[2147], a[2148]);
    renew(a);
    printf("%d\n", by_index(a, a + 512, 64));
    renew(a);
    printf("%d\n", by_member(a + 1500));
    renew(a);
    printf("%d\n", by_moved_pointer(a + 2048, 12));
    renew(a);
    printf("%d\n", round_loops(a, a + 3000, 1));
    leave_local_behind();
    printf("%ld\n", reuse_frame(flush));
    renew(own);
    printf("%d %d\n", own[5], own[own[9] + 2000]);
    sorted = a;
    qsort(a + 250, 2, sizeof *a, compare);
    printf("%d\n", a[1000]);
    renew(a);
    return 0;
}
