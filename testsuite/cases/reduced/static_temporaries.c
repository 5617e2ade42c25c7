/* A static that only passes a value to the next statement is no result, so nothing waits for it.
 * Those that a later statement, a callee or another iteration reads keep their values.
 * flags: -O2 -g
 * report: regions[0]["copies_to_host"] == 0
 */
#include "../ordinary/digest.h"

enum { N = 1024 };

static double inverse, last, passed, carried = 1;
static double a[N], b[N];

static __attribute__((noinline)) void set_passed(int step)
{
    passed = step;
}

int main(void)
{
    for (int step = 0; step < 4; step++) {
#pragma offload
        for (int i = 0; i < N; i++) {
            inverse = 1.0 / (1 << i % 8);
            a[i] += inverse;
            inverse = inverse * inverse;
            b[i] += inverse;
        }
#pragma offload
        for (int i = 0; i < N; i++) {
            last = a[i] + i;
            b[i] += last;
        }
        passed = -1;
        set_passed(step);
        carried = carried * 2 + passed + last;
        a[step] = carried;
    }
    SHOW(a), SHOW(b);
}
