/* The persistent CPU threads.  They spin briefly between jobs and then sleep on a futex. */
#include "base/pool.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/settings.h"
#include "base/threads.h"

/* Long enough to bridge the host code between two regions of a time loop, which saves a wake-up
 * of some 50 microseconds; short enough to leave the cores to the program. */
#define SPIN_SECONDS 500e-6

enum {
    OPEN = 1 << 30,
    SPINS_PER_LOOK = 64,
    SPINS_PER_YIELD = 1024, /* there may be more threads than cores */
    WAKES_EACH = 3          /* waking a thread takes microseconds, so those woken wake the rest */
};

static struct {
    atomic_flag taken; /* its holder owns the next six members; workers read them from inside */
    int started, workers;
    bool exhausted; /* the system has refused a thread */
    ofl_task *task;
    void *job;
    unsigned float_mode; /* the caller's rounding and flushing to zero */
    _Alignas(64) atomic_uint generation;
    atomic_int sleepers;
    _Alignas(64) atomic_int door; /* OPEN, plus the workers inside */
} pool = {.taken = ATOMIC_FLAG_INIT};

/* ThreadSanitizer cannot see the atomic operations here unless this file is built with it. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizer's names
__attribute__((weak, visibility("default"))) void __tsan_release(void *address);
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *address);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#ifdef __SANITIZE_THREAD__
#define TELL_SANITIZER(event, address) ((void)0)
#else
#define TELL_SANITIZER(event, address) (__tsan_##event ? __tsan_##event(address) : (void)0)
#endif

static void wake_some(void)
{
    if (pool.sleepers)
        syscall(SYS_futex, &pool.generation, FUTEX_WAKE_PRIVATE, WAKES_EACH, NULL, NULL, 0);
}

static void spin(unsigned *spins)
{
    __builtin_ia32_pause();
    if (++*spins % SPINS_PER_YIELD == 0)
        sched_yield();
}

static unsigned await_job(unsigned seen)
{
    double start = ofl_now();
    for (unsigned spins = 0; pool.generation == seen;) {
        spin(&spins);
        if (spins % SPINS_PER_LOOK || ofl_now() - start < SPIN_SECONDS)
            continue;
        pool.sleepers++;
        syscall(SYS_futex, &pool.generation, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        pool.sleepers--;
        if (pool.generation != seen)
            wake_some();
    }
    return pool.generation;
}

static void *serve(void *number)
{
    int worker = (int)(intptr_t)number;
    for (unsigned seen = 0;;) {
        seen = await_job(seen);
        if ((pool.door++ & OPEN) && worker < pool.workers) {
            __builtin_ia32_ldmxcsr(pool.float_mode);
            TELL_SANITIZER(acquire, &pool.task);
            pool.task(pool.job, worker);
            TELL_SANITIZER(release, &pool.job);
        }
        pool.door--;
    }
    return NULL;
}

static void add_thread(void)
{
    pthread_t thread;
    int error = ofl_start_thread(&thread, serve, (void *)(intptr_t)(pool.started + 1));
    pool.exhausted = error != 0;
    if (error) {
        ofl_say("only %d of %d CPU threads could be started: %s", pool.started + 1,
                ofl_settings()->threads, strerror(error));
        return;
    }
    pthread_detach(thread);
    pool.started++;
}

static void forget_threads(void)
{
    pool.started = 0;
    pool.sleepers = 0;
    pool.door = 0;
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
    pool.workers = workers;
    pool.task = task;
    pool.job = job;
    pool.float_mode = __builtin_ia32_stmxcsr();
    TELL_SANITIZER(release, &pool.task);
    pool.door += OPEN;
    pool.generation++;
    wake_some();
    while (pool.started + 1 < workers && !pool.exhausted)
        add_thread();

    task(job, 0);

    pool.door -= OPEN;
    for (unsigned spins = 0; pool.door;)
        spin(&spins);
    TELL_SANITIZER(acquire, &pool.job);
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
