/* The directive beside other pragmas, beside itself, and in macros.
 * flags: -O2 -fopenmp -Wall -Wextra -Wpedantic -Wno-unknown-pragmas
 * report: cpu_iterations == 0 and gpu_iterations >= 700
 */
#include <stdio.h>

#define PRAGMA(text) _Pragma(#text)
#define EACH(i) for (int i = 0; i < 100; i++)
#define PARALLEL(i) PRAGMA(offload device(auto)) EACH(i)
#define TWO_STATEMENTS(name)                 \
    static void name(int *row)               \
    {                                        \
        _Pragma("offload") EACH(i) row[i]++; \
        row[77] *= 2;                        \
    }

static int a[100];

TWO_STATEMENTS(add_and_double)

static void after_loop_pragmas(int times)
{
#pragma GCC unroll 4
#pragma offload
    for (int i = 0; i < 100; i++)
        a[i] += i;
    if (times > 0)
#pragma GCC ivdep
#pragma GCC unroll 2
#ifdef __OFFLOAD__
#pragma offload
#endif
        for (int i = 0; i < 100; i++)
            a[i] ^= 9;
    a[0]++;
#pragma GCC unroll 2
    PARALLEL(i) a[i] += 2;
#pragma GCC unroll 2
#pragma offload
    while (times--)
        EACH(i) a[i] = a[i] * 5 % 1009;
}

/* The block holds the inner switch's only break. */
static int inside_a_switch(int mode)
{
    switch (mode) {
    case 0:
        switch (mode + 1) {
        case 1:
#pragma offload
        {
            EACH(i) a[i] += 3;
            break;
        }
        default:
            return 5;
        }
        break;
    case 1:
        return 9;
    }
#pragma omp simd
    for (int i = 0; i < 100; i++) {
        if (i % 2)
            continue;
        a[i]++;
    }
    return 7;
}

/* Its loop sums into a variable of the function around it, and finds the greatest of pointers. */
static int inside_a_nested_function(int count)
{
#ifdef __clang__ /* the linter has no nested functions */
    return count;
#else
    int sum = 0;
    __extension__ int *add_up(void)
    {
        int *last = a;
#pragma offload
        for (int i = 0; i < count; i++) {
            int *here = &a[i * 7 % 90];
            sum += *here;
            last = here > last ? here : last;
        }
        return last;
    }
    int last = (int)(add_up() - a);
    return sum + last;
#endif
}

#define HALVE_AND_SUM                                \
    __extension__({                                  \
        int sum = 0;                                 \
        _Pragma("offload") EACH(i) sum += a[i] /= 2; \
        sum;                                         \
    })

static int inside_a_loop_head(void)
{
    int rounds = 0;
    while (HALVE_AND_SUM > 4000)
        rounds++;
    for (int k = 0; k < 2; k++, rounds += HALVE_AND_SUM)
        rounds *= 2;
    return rounds;
}

int main(void)
{
#pragma offload
#pragma GCC unroll 4
    for (int i = 0; i < 100; i++)
        a[i] = i;
#pragma offload
#pragma GCC ivdep
    for (int i = 0; i < 100; i++)
        a[i] *= 3;
#pragma offload
#pragma offload
    for (int i = 0; i < 100; i++)
        a[i]--;
#pragma offload /* warning: has no effect */
#pragma omp simd
    for (int i = 0; i < 100; i++)
        a[i] += 5;
    add_and_double(a);
    after_loop_pragmas(4);
    printf("%d\n", inside_a_switch(0));
    printf("%d\n", inside_a_nested_function(100));
    printf("%d\n", inside_a_loop_head());
    printf("%d\n", a[77]);
    return 0;
}
