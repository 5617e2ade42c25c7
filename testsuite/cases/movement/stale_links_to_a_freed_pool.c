/* Empty buckets keep their old heads, which point into a pool that has been freed.  The runtime's
 * own lists come to lie there as it follows the links.
 * flags: -O2
 */
#include <stdio.h>
#include <stdlib.h>

enum { BUCKETS = 20000, POOL = 400000 };

struct node {
    struct node *next;
    long value;
};

static struct node *heads[BUCKETS];
static int counts[BUCKETS];

int main(void)
{
    struct node *pool = calloc(POOL, sizeof *pool);
    for (int i = 0; i < BUCKETS; i++)
        heads[i] = pool + i * (POOL / BUCKETS);
    free(pool);
    for (int i = 1; i < BUCKETS; i += 2)
        for (; counts[i] < 4; counts[i]++) {
            struct node *fresh = malloc(sizeof *fresh);
            *fresh = (struct node){heads[i], i % 9};
            heads[i] = fresh;
        }
    long sum = 0;
#pragma offload
    for (int i = 0; i < BUCKETS; i++) {
        const struct node *p = heads[i];
        for (int k = 0; k < counts[i]; k++, p = p->next)
            sum += p->value;
    }
    printf("%ld\n", sum);
    return 0;
}
