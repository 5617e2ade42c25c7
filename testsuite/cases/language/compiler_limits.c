/* Loops past the compiler's limits are refused at once, and run on the host.  Calls past the budget
 * for inlining stay calls.
 * flags: -O0 -fplugin-arg-offload-report
 * report: [r["gpu_iterations"] for r in regions] == [2, 0, 0, 0, 2]
 */
#include <stdio.h>

#define TIMES4(x) x x x x
#define TIMES16(x) TIMES4(TIMES4(x))
#define TIMES256(x) TIMES16(TIMES16(x))
#define LOOP for (int k = 0; k < once; k++)

#define DOUBLE_CALLS(name, inner)          \
    static unsigned name(unsigned x)       \
    {                                      \
        return inner(x) ^ inner(x + 7777); \
    }
#define FOUR_LEVELS(name, inner)   \
    DOUBLE_CALLS(name##1, inner)   \
    DOUBLE_CALLS(name##2, name##1) \
    DOUBLE_CALLS(name##3, name##2) \
    DOUBLE_CALLS(name, name##3)

static unsigned leaf(unsigned x)
{
    return x * x;
}
FOUR_LEVELS(twig, leaf)
FOUR_LEVELS(branch, twig)
FOUR_LEVELS(trunk, branch)

static unsigned a[2], b[4096];

static void too_much_to_prove(void)
{
#pragma offload
    {
        for (int i = 0; i < 16; i++) { /* note: would compare more than 10000 pairs of accesses */
            unsigned *row = b + 128 * i;
            TIMES256(*row++ += a[1];)
        }
    }
}

/* clang-format off */
int main(int once, char **argv)
{
#pragma offload
    for (int i = 0; i < 2; i++)
        TIMES4(LOOP LOOP LOOP) LOOP LOOP LOOP a[i]++;
#pragma offload
    for (int i = 0; i < 2; i++) /* warning: nests more than 16 loops */
        TIMES16(LOOP) a[i] += i;
#pragma offload
    for (int i = 0; i < 2; i++) { /* warning: more than 1000 loads and stores */
        unsigned *row = b + 2048 * i;
        TIMES4(TIMES256(*row++ = i;))
    }
#pragma offload
    for (int i = 0; i < 2; i++) { /* warning: more than 20000 operations */
        unsigned x = a[i];
        TIMES16(TIMES256(x = (x * x + 3) * x ^ x >> 9;))
        a[i] = x;
    }
#pragma offload
    for (int i = 0; i < 2; i++)
        a[i] += trunk(a[i]);
    too_much_to_prove();
    printf("%u %u %u %d\n", a[0], a[1], b[3000], !argv);
    return 0;
}
/* clang-format on */
