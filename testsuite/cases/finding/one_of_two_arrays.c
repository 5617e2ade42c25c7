/* A pointer that is one of two arrays does not keep a found loop in order.
 * flags: -O2 -fplugin-arg-offload-auto -fplugin-arg-offload-report
 * report: gpu_iterations >= 1000
 */
#include "../ordinary/digest.h"

enum { SIZE = 1000 };
static int first[SIZE], second[SIZE];
struct state {
    int *query, *key;
};

static __attribute__((noinline)) void rotate(const struct state *s, int n, int keys)
{
    for (int i = 0; i < n; i += 2) /* note: runs in parallel */
        for (int v = 0; v < (i < keys ? 2 : 1); v++) {
            int *pair = v == 0 ? s->query : s->key;
            int a = pair[i], b = pair[i + 1];
            pair[i] = a * 3 - b * i;
            pair[i + 1] = a * i + b * 3;
        }
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int k = 0; k < SIZE; k++)
        first[k] = (int)(scatter(k) % 9), second[k] = k % 7;
    rotate(&(struct state){first, second}, SIZE * argc, 300);
    rotate(&(struct state){second, NULL}, SIZE * argc, 0);
    SHOW(first), SHOW(second);
}
