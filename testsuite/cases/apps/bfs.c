/* Level-synchronous bottom-up breadth-first search of a random undirected graph,
 * from several sources in turn.
 * Exercises: a `changed` flag that drives a do-while, bool arrays swapped by
 * pointer, break from an inner loop, inner trip counts that come from data.
 *
 * Hand-placed copies would move 2621583 bytes.
 * report: gpu_iterations > 0 and cpu_iterations == 0
 * report: bytes_to_device + bytes_to_host <= 1.05 * 2621583
 * report: copies_to_device + copies_to_host <= 4 * runs + 100
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct graph {
    int n;
    int *first, *adj;
};

static uint64_t state = 42;

static int random_below(int n)
{
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((state >> 33) % (uint64_t)n);
}

static struct graph make_graph(int n, int m)
{
    struct graph g = {n, calloc(n + 1, sizeof(int)), malloc(2 * (size_t)m * sizeof(int))};
    int *end = malloc(2 * (size_t)m * sizeof *end), *used = calloc(n, sizeof *used);

    for (int e = 0; e < 2 * m; e++) {
        end[e] = random_below(n);
        g.first[end[e] + 1]++;
    }
    for (int v = 0; v < n; v++)
        g.first[v + 1] += g.first[v];
    for (int e = 0; e < 2 * m; e++)
        g.adj[g.first[end[e]] + used[end[e]]++] = end[e ^ 1];
    free(end);
    free(used);
    return g;
}

static int bfs(const struct graph *g, int source, int *level)
{
    bool *front = malloc(g->n * sizeof(bool)), *next = malloc(g->n * sizeof(bool));
    int depth = 0, changed;

#pragma offload
    for (int v = 0; v < g->n; v++) {
        level[v] = -1;
        front[v] = false;
    }
    level[source] = 0;
    front[source] = true;

    do {
        changed = 0;
        depth++;
#pragma offload
        for (int v = 0; v < g->n; v++) {
            next[v] = false;
            if (level[v] >= 0)
                continue;
            for (int e = g->first[v]; e < g->first[v + 1]; e++)
                if (front[g->adj[e]]) {
                    level[v] = depth;
                    next[v] = true;
                    changed = 1;
                    break;
                }
        }
        bool *t = front;
        front = next;
        next = t;
    } while (changed);

    free(front);
    free(next);
    return depth - 1;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 65536;
    int searches = argc > 2 ? atoi(argv[2]) : 3;
    if (n < 2 || searches < 1) {
        fprintf(stderr, "usage: %s [vertices >= 2] [searches >= 1]\n", argv[0]);
        return 2;
    }
    struct graph g = make_graph(n, 3 * n);
    int *level = malloc(n * sizeof *level);

    for (int s = 0; s < searches; s++) {
        int source = random_below(n);
        int depth = bfs(&g, source, level);
        int reached = 0;
        long total = 0;
        for (int v = 0; v < n; v++)
            if (level[v] >= 0) {
                reached++;
                total += level[v];
            }
        printf("source %d depth %d reached %d total distance %ld\n", source, depth, reached, total);
    }
    free(level);
    free(g.first);
    free(g.adj);
    return 0;
}
