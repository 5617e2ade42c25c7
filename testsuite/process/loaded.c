/* For dlopen: one variable holds bins, the state of random and a guard page; and a handler jumps
 * out of a loop of regions. */
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>

enum { N = 512, PAGE = 4096 };

static struct {
    _Alignas(PAGE) char guard[PAGE];
    char state[128];
    int bins[N];
} model;
static int keys[N];
static int *volatile bins_of_model = model.bins;
static sigjmp_buf way_out;

static void jump(int number)
{
    siglongjmp(way_out, number);
}

int main(void)
{
    int *bins = bins_of_model;
    initstate(1, model.state, sizeof model.state);
    mprotect(model.guard, PAGE, PROT_NONE);
    for (int step = 0; step < 3; step++) {
        for (int i = 0; i < N; i++)
            keys[i] = (int)(random() % 8);
#pragma offload
        for (int i = 0; i < N; i++)
            bins[keys[i]]++;
    }
    fflush(NULL);
    printf("%d %ld\n", bins[3], random());

    signal(SIGALRM, jump);
    if (!sigsetjmp(way_out, 1))
        for (unsigned long step = 0;; step++) {
#pragma offload
            for (int i = 0; i < N; i++)
                keys[i] = 9;
            if (step == 0)
                setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 5000}}, NULL);
        }
    int sum = 0;
#pragma offload
    for (int i = 0; i < N; i++)
        sum += keys[i];
    printf("%d\n", sum);
    return 0;
}
