/* Regions beside host OpenMP and a timer's handler.  Two threads scatter into one array, and the
 * ranges that move hold the allocator's own bytes.
 * flags: -O2 -fopenmp -no-pie -static-libgcc
 * flags: -O1 -fopenmp -fsanitize=address
 * run: OFFLOAD_DEVICE=gpu
 * stderr: ^(offload: data comes back from the GPU after every region[^\n]*\n)?$
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

enum { N = 3000, LISTS = 50 };

struct node {
    struct node *next;
    int value;
};

static volatile sig_atomic_t ticks;

static void tick(int number)
{
    ticks = number;
}

int main(void)
{
    int local[N], *a = malloc(N * sizeof *a), *place = malloc(N * sizeof *place);
    struct node **heads = calloc(LISTS, sizeof *heads);
    long sum = 0;
    for (int k = 0; k < 3 * LISTS; k++) {
        struct node *node = malloc(sizeof *node);
        *node = (struct node){heads[k % LISTS], k};
        heads[k % LISTS] = node;
    }
    for (int i = 0; i < N; i++) {
        a[i] = local[i] = i;
        place[i] = i * 7 % N;
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);

    for (int step = 0; step < 4; step++) {
#pragma offload
        for (int i = 0; i < N; i++)
            if (i > 0)
                local[i] += a[i - 1] + a[place[i]];
#pragma offload
        for (int k = 0; k < LISTS; k++)
            for (struct node *node = heads[k]; node; node = node->next)
                node->value += local[k];
#pragma omp parallel for reduction(+ : sum) num_threads(2)
        for (int i = 0; i < N; i++)
            sum += local[i] + a[i]++;
    }
#pragma omp parallel num_threads(2)
    {
#pragma omp for
        for (int half = 0; half < 2; half++) {
#pragma offload
            for (int i = half * N / 2; i < (half + 1) * N / 2; i++)
                if (i % 3)
                    a[place[i]] = i;
        }
#pragma omp single
        for (int i = 0; i < N; i++)
            sum += (long)a[i] * i;
    }
    printf("%ld %d\n", sum, heads[9]->next->value);
    for (int k = 0; k < LISTS; k++)
        for (struct node *next; heads[k]; heads[k] = next) {
            next = heads[k]->next;
            free(heads[k]);
        }
    free(heads);
    free(place);
    free(a);
    return 0;
}
