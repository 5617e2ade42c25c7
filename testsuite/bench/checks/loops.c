/* What checking a loop at run time costs.  Built three ways: as it is, with -DINDEPENDENT, and
 * without the plugin.  The argument names a workload, which prints a checksum and the seconds of
 * each run.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef INDEPENDENT
#define MARKED _Pragma("offload independent")
#else
#define MARKED _Pragma("offload")
#endif

enum { MOST_RUNS = 100 };
static double seconds[MOST_RUNS];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *allocate(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block) {
        perror("calloc");
        exit(2);
    }
    return block;
}

static unsigned next_random(void)
{
    static unsigned long state = 1;
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    return (unsigned)(state >> 33);
}

static int *permutation(int count)
{
    int *order = allocate(count, sizeof *order);
    for (int i = 0; i < count; i++) {
        int other = (int)(next_random() % (unsigned)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

static void print_runs(double checksum, int runs)
{
    printf("%.17g", checksum);
    for (int run = 0; run < runs; run++)
        printf(" %.6f", seconds[run]);
    printf("\n");
}

/* Keeps the driver's start out of the first run. */
static void start_device(void)
{
    static int cells[1 << 16];
#pragma offload
    for (int i = 0; i < 1 << 16; i++)
        cells[i] += i;
}

/* The inspector's verdict holds for as long as the permutation is unchanged. */
static void scatter(void)
{
    enum { COUNT = 50000000, RUNS = 21 };
    int *target = permutation(COUNT);
    double *in = allocate(COUNT, sizeof *in), *out = allocate(COUNT, sizeof *out);
    for (int i = 0; i < COUNT; i++)
        in[i] = out[i] = i % 1000;
    start_device();
    for (int run = 0; run < RUNS; run++) {
        double start = now();
        MARKED
        for (int i = 0; i < COUNT; i++)
            out[target[i]] = in[i] + run;
        seconds[run] = now() - start;
    }
    double checksum = 0;
    for (int i = 0; i < COUNT; i++)
        checksum += out[i] * (i % 7);
    print_runs(checksum, RUNS);
}

/* The addresses depend on what the loop writes, so every run is speculative. */
static void lists(void)
{
    enum { LISTS = 10000000, LENGTH = 5, RUNS = 11 };
    struct node {
        struct node *next;
        unsigned rank;
    } *pool = allocate((size_t)LISTS * LENGTH, sizeof *pool),
      **head = allocate(LISTS, sizeof(void *));
    for (int k = 0; k < LISTS * LENGTH; k++) {
        pool[k] = (struct node){head[k % LISTS], k % 13};
        head[k % LISTS] = &pool[k];
    }
    start_device();
    for (int run = 0; run < RUNS; run++) {
        double start = now();
        MARKED
        for (int i = 0; i < LISTS; i++) {
            struct node *reversed = NULL;
            for (struct node *p = head[i], *next; p; p = next) {
                next = p->next;
                p->next = reversed;
                p->rank = p->rank * 2 + (reversed ? reversed->rank : 1);
                reversed = p;
            }
            head[i] = reversed;
        }
        seconds[run] = now() - start;
    }
    double checksum = 0;
    for (int i = 0; i < LISTS; i++)
        checksum += (double)(head[i]->rank % 1000) * (i % 7);
    print_runs(checksum, RUNS);
}

/* The indices repeat and change before each run, so every check fails and no verdict lasts. */
static void conflicts(void)
{
    enum { COUNT = 24000000, CELLS = 1 << 18, RUNS = MOST_RUNS };
    int *cell = allocate(COUNT, sizeof *cell);
    double *level = allocate(CELLS, sizeof *level);
    for (int i = 0; i < COUNT; i++)
        cell[i] = (int)(next_random() % CELLS);
    for (int run = 0; run < RUNS; run++) {
        cell[next_random() % COUNT] = run;
        double start = now();
#pragma offload
        for (int i = 0; i < COUNT; i++)
            level[cell[i]] = level[cell[i]] * 0.5 + i % 16;
        seconds[run] = now() - start;
    }
    double checksum = 0;
    for (int k = 0; k < CELLS; k++)
        checksum += level[k] * (k % 7);
    print_runs(checksum, RUNS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } workloads[] = {{"scatter", scatter}, {"lists", lists}, {"conflicts", conflicts}};
    for (size_t k = 0; argc == 2 && k < sizeof workloads / sizeof *workloads; k++)
        if (!strcmp(argv[1], workloads[k].name)) {
            workloads[k].run();
            return 0;
        }
    fprintf(stderr, "usage: %s scatter|lists|conflicts\n", argv[0]);
    return 2;
}
