/* A tree of a million nodes goes up in a few copies, and is not read again while it is unchanged.
 * run: OFFLOAD_DEVICE=gpu
 * report: cpu_iterations == 0 and copies_to_device < 60 and bytes_to_device < 33 * 2**20
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { NODES = 1000000, QUERIES = 64, LAUNCHES = 20 };

struct node {
    struct node *child[2];
    int key;
};

static struct node *build(int low, int high)
{
    if (low >= high)
        return NULL;
    struct node *node = malloc(sizeof *node);
    node->key = (low + high) / 2;
    node->child[0] = build(low, node->key);
    node->child[1] = build(node->key + 1, high);
    return node;
}

int main(void)
{
    const struct node *root = build(0, NODES);
    long steps = 0;
    clock_t start = clock(), first = 0;
    for (int launch = 0; launch < LAUNCHES; launch++) {
#pragma offload
        for (int i = 0; i < QUERIES; i++)
            for (const struct node *at = root; at; at = at->child[i * 15485 + launch > at->key])
                steps++;
        first = launch == 0 ? clock() - start : first;
    }
    clock_t rest = clock() - start - first;
    printf("%ld %s\n", steps,
           rest < 3 * first + CLOCKS_PER_SEC / 100 ? "scanned once" : "scanned again");
    return 0;
}
