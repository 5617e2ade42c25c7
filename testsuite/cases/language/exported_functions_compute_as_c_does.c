/* Each kind of operation, in functions of another file.  The plugin prints their PTX itself.
 * with: exported/operations.c
 * flags: -O2 -ffp-contract=off
 * flags: -O0 -g -ffp-contract=off
 * run: OFFLOAD_DEVICE=gpu
 * report: [r["gpu_iterations"] for r in regions] == [300, 300, 300, 0]
 * stderr: its iterations meet in what 'append'
 */
#include <math.h>
#include <stdio.h>

#include "exported/operations.h"

enum { N = 300, RESULTS = 13 };

static int64_t results[N][RESULTS];
static struct packed packs[N];
static struct fields fields[N];
static struct counters counters;
static int numbers[N], chain[N + 1];

int main(void)
{
    for (int i = 0; i < N; i++) {
        packs[i] = (struct packed){1, -1000003L * i * i * i, (int16_t)i, i / 4.0};
        numbers[i] = i * 37 % 101;
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        int64_t *own = results[i], wide = (i - 150) * 0x123456789abL;
        own[0] = narrow_arithmetic((int8_t)(i * 7), (uint16_t)(i * 911), i % 3);
        own[1] = (int64_t)wide_arithmetic(wide, 0x9e3779b97f4a7c15 * (uint64_t)i);
        own[2] = rotations(0x9e3779b9 * (uint32_t)i, i % 31 + 1);
        own[3] = comparisons(i % 7 ? i % 3 : NAN, (float)(i % 4));
        own[4] = (int64_t)conversions(wide, 0xfffffff * (uint32_t)i, (float)(i - 150) * 1.25F);
        own[5] = (int64_t)(1024 * exact_math(i - 150.5, (float)(150 - i)));
        own[6] = (int64_t)library_math(i);
        own[7] = control(i);
        own[8] = pointers(numbers + i / 2, numbers + i, i);
    }
#pragma offload
    for (int i = 0; i < N; i++) {
        int64_t *own = results[i];
        struct pair pair = by_value((struct pair){i, {1, 2, 3, 4, 5}}, i);
        own[9] = through_packed(&packs[i], i);
        own[10] = through_fields(&fields[i], i);
        own[11] = (int64_t)pair.x + pair.y[0] + 3 * pair.y[2] + 5 * pair.y[4];
        own[12] = strings("the quick blue hare", i);
    }
#pragma offload
    for (int i = 0; i < N; i++)
        count(&counters, numbers[i] % 7, i);
#pragma offload
    for (int i = 0; i < N; i++)
        append(chain, i);

    for (int k = 0; k < RESULTS; k++) {
        uint64_t digest = 0;
        for (int i = 0; i < N; i++)
            digest = digest * 1000003 + (uint64_t)results[i][k];
        printf("%d: %lx\n", k, digest);
    }
    for (int k = 0; k < 7; k++)
        printf("%d %d %d %d %g %lx %g\n", counters.bytes[k], counters.shorts[k], counters.ints[k],
               counters.least[k], counters.in_steps[k], counters.bits[k], counters.reals[k]);
    printf("%d %ld %d\n", chain[N], packs[7].wide, fields[9].middle);
    return 0;
}
