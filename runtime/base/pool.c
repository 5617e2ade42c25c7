/* The persistent CPU threads.  They spin briefly between jobs and then sleep on a futex. */
#include "base/pool.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/settings.h"
#include "base/threads.h"

/* Long enough to bridge the host code between two regions of a time loop, which saves a wake-up
 * of some 50 microseconds; short enough to leave the cores to the program. */
#define SPIN_SECONDS 200e-6

enum { OPEN = 1 << 30, SPINS_PER_LOOK = 64 };

static struct {
    atomic_flag taken; /* its holder owns the next four members */
    int started, workers;
    ofl_task *task;
    void *job;
    _Alignas(64) atomic_uint generation;
    atomic_int sleepers;
    _Alignas(64) atomic_int door; /* OPEN, plus the workers inside */
} pool = {.taken = ATOMIC_FLAG_INIT};

static unsigned await_job(unsigned seen)
{
    double start = ofl_now();
    while (pool.generation == seen) {
        for (int k = 0; k < SPINS_PER_LOOK && pool.generation == seen; k++)
            __builtin_ia32_pause();
        if (ofl_now() - start > SPIN_SECONDS) {
            pool.sleepers++;
            syscall(SYS_futex, &pool.generation, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
            pool.sleepers--;
        }
    }
    return pool.generation;
}

static void *serve(void *number)
{
    int worker = (int)(intptr_t)number;
    for (unsigned seen = 0;;) {
        seen = await_job(seen);
        if ((pool.door++ & OPEN) && worker < pool.workers)
            pool.task(pool.job, worker);
        pool.door--;
    }
    return NULL;
}

static void forget_threads(void)
{
    pool.started = pool.sleepers = pool.door = 0;
    atomic_flag_clear(&pool.taken);
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
}

void ofl_pool_run(int workers, ofl_task *task, void *job)
{
    if (workers > ofl_settings()->threads)
        workers = ofl_settings()->threads;
    if (workers <= 1 || atomic_flag_test_and_set(&pool.taken)) {
        task(job, 0);
        return;
    }
    while (pool.started + 1 < workers)
        pthread_detach(ofl_start_thread(serve, (void *)(intptr_t)++pool.started));
    pool.workers = workers;
    pool.task = task;
    pool.job = job;
    pool.door += OPEN;
    pool.generation++;
    if (pool.sleepers)
        syscall(SYS_futex, &pool.generation, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);

    task(job, 0);

    pool.door -= OPEN;
    for (unsigned spins = 1; pool.door; spins++) {
        __builtin_ia32_pause();
        if (spins % SPINS_PER_LOOK == 0)
            sched_yield();
    }
    atomic_flag_clear(&pool.taken);
}

static void do_nothing(void *job, int worker)
{
    (void)job;
    (void)worker;
}

void ofl_pool_start(void)
{
    ofl_pool_run(OFL_MAX_THREADS, do_nothing, NULL);
}
