/* Under `ulimit -v` there is no room to list the nodes, so the loop runs on the host.
 * run: OFFLOAD_DEVICE=gpu
 * stderr: runs on the CPU
 * report: cpu_iterations == 2
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include <offload.h>

enum { NODES = 1 << 20, PAGE = 4096, SPARE = 16 << 20 };

struct node {
    struct node *next;
    long value;
};

static void limit_addresses(void)
{
    char line[64];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file))
        exit(1);
    fclose(file);
    rlim_t bytes = strtoul(line, NULL, 10) * PAGE + SPARE;
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

int main(void)
{
    static struct node *heads[2];
    for (int k = 0; k < NODES; k++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){heads[k % 2], k % 7};
        heads[k % 2] = node;
    }
    offload_init();
    limit_addresses();
    long sum = 0;
#pragma offload independent
    for (int i = 0; i < 2; i++)
        for (struct node *p = heads[i]; p; p = p->next)
            sum += p->value++;
    printf("%ld %ld\n", sum, heads[1]->next->value);
    return 0;
}
