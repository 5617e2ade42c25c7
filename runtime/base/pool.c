/* The persistent CPU threads.  They spin briefly between jobs and then sleep on a futex. */
#include "base/pool.h"

#include <linux/futex.h>
#include <sched.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/openmp.h"
#include "base/settings.h"
#include "base/signals.h"
#include "base/threads.h"

/* Long enough to bridge the host code between two regions of a time loop, which saves a wake-up
 * of some 50 microseconds; short enough to leave the cores to the program. */
#define SPIN_SECONDS 500e-6

/* A pause waits this long for a worker, whose iterations may be long or may wait for a lock. */
#define PAUSE_SECONDS 1.0

enum {
    OPEN = 1 << 30,
    SPINS_PER_LOOK = 64,
    SPINS_PER_YIELD = 1024, /* there may be more threads than cores */
    WAKES_EACH = 3          /* waking a thread takes microseconds, so those woken wake the rest */
};

struct request {
    void (*call)(void *), *argument;
};

static struct {
    atomic_flag taken; /* its holder owns the next seven members; workers read them from inside */
    int started, workers;
    bool exhausted; /* the system has refused a thread */
    bool borrows;   /* the job has libgomp's threads instead */
    ofl_task *task;
    void *job;
    unsigned float_mode; /* the caller's rounding and flushing to zero */
    _Alignas(64) atomic_uint generation;
    atomic_int sleepers;
    _Alignas(64) atomic_int door;          /* OPEN, plus the workers inside */
    _Alignas(64) _Atomic pthread_t leader; /* 0 between jobs */
    _Alignas(64) atomic_bool paused;
    atomic_bool abandoned;
    atomic_int parked, asking;       /* workers that stand still at a safepoint, and elsewhere */
    struct request *_Atomic request; /* a worker's, until the leader has made the call */
} pool = {.taken = ATOMIC_FLAG_INIT};

static _Thread_local sigjmp_buf *way_out; /* of a task; null unless this thread is a worker */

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
        if (spins % SPINS_PER_LOOK || (ofl_now() - start < SPIN_SECONDS && !ofl_is_team_running()))
            continue;
        pool.sleepers++;
        syscall(SYS_futex, &pool.generation, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
        pool.sleepers--;
        if (pool.generation != seen)
            wake_some();
    }
    return pool.generation;
}

static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
}

/* A worker waits out a pause.  It looks again after it has stopped counting as parked, or the next
 * pause could miss it. */
static void park(void)
{
    while (pool.paused && !pool.abandoned) {
        pool.parked++;
        while (pool.paused && !pool.abandoned)
            nap();
        pool.parked--;
    }
    if (pool.abandoned)
        siglongjmp(*way_out, 1);
}

static void ask_leader(struct request *request)
{
    pool.asking++;
    for (struct request *none = NULL;
         !pool.abandoned && !atomic_compare_exchange_strong(&pool.request, &none, request);
         none = NULL)
        nap();
    while (!pool.abandoned && pool.request == request)
        nap();
    pool.asking--;
    park();
}

static bool is_leader(void)
{
    return atomic_load_explicit(&pool.leader, memory_order_relaxed) == pthread_self();
}

void ofl_pool_safepoint(bool may_call)
{
    struct request *request = pool.request;
    if (way_out && pool.paused) {
        park();
    } else if (request && may_call && is_leader()) {
        request->call(request->argument);
        pool.request = NULL;
    }
}

void ofl_pool_call_on_leader(void (*call)(void *), void *argument)
{
    if (way_out)
        ask_leader(&(struct request){call, argument});
    else
        call(argument);
}

bool ofl_pool_pause(void)
{
    if (!is_leader())
        return true;
    pool.paused = true;
    for (double start = ofl_now(); pool.parked + pool.asking < (pool.door & ~OPEN); nap())
        if (ofl_now() - start > PAUSE_SECONDS)
            return false;
    return !pool.asking;
}

void ofl_pool_resume(void)
{
    if (is_leader())
        pool.paused = false;
}

static void end_job(void)
{
    if (pool.borrows)
        ofl_return_openmp_threads();
    TELL_SANITIZER(acquire, &pool.job);
    atomic_store_explicit(&pool.leader, 0, memory_order_relaxed);
    atomic_flag_clear(&pool.taken);
}

void ofl_pool_abandon(void)
{
    if (!is_leader())
        return;
    pool.abandoned = true;
    pool.door &= ~OPEN;
    while (pool.door)
        nap();
    pool.request = NULL;
    pool.abandoned = pool.paused = false;
    end_job();
}

static void take_job(int worker)
{
    if ((pool.door++ & OPEN) && worker < pool.workers) {
        ofl_pool_safepoint(false);
        __builtin_ia32_ldmxcsr(pool.float_mode);
        TELL_SANITIZER(acquire, &pool.task);
        pool.task(pool.job, worker);
        TELL_SANITIZER(release, &pool.job);
    }
    pool.door--;
}

static _Noreturn void take_jobs(int worker)
{
    for (unsigned seen = 0;; take_job(worker))
        seen = await_job(seen);
}

/* One of libgomp's threads is like ours for one job. */
static void stand_in(int worker)
{
    sigjmp_buf start;
    sigset_t all, before;
    unsigned float_mode = __builtin_ia32_stmxcsr(), holds = ofl_signal_holds;
    sigfillset(&all);
    for (int number = 1; number < SIGRTMIN; number++)
        if (OFL_FAULTS & OFL_SIGNAL_BIT(number))
            sigdelset(&all, number);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    ofl_hold_signals();
    way_out = &start;
    if (sigsetjmp(start, false))
        pool.door--;
    else
        take_job(worker);
    way_out = NULL;
    ofl_signal_holds = holds;
    __builtin_ia32_ldmxcsr(float_mode);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* The kernel ends the process at a fault whose signal is blocked, whatever its handler. */
static void *serve(void *number)
{
    sigjmp_buf start;
    ofl_hold_signals();
    ofl_unblock_signals(OFL_FAULTS);
    way_out = &start;
    if (sigsetjmp(start, true))
        pool.door--;
    take_jobs((int)(intptr_t)number);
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
    pool.leader = 0;
    pool.paused = pool.abandoned = false;
    pool.parked = pool.asking = 0;
    pool.request = NULL;
    atomic_flag_clear(&pool.taken);
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_threads);
}

void ofl_pool_run_with_stack(int workers, ofl_task *task, void *job, size_t stack)
{
    if (workers > ofl_settings()->threads)
        workers = ofl_settings()->threads;
    if (workers <= 1 || atomic_flag_test_and_set(&pool.taken)) {
        task(job, 0);
        return;
    }
    atomic_store_explicit(&pool.leader, pthread_self(), memory_order_relaxed);
    pool.workers = workers;
    pool.task = task;
    pool.job = job;
    pool.float_mode = __builtin_ia32_stmxcsr();
    TELL_SANITIZER(release, &pool.task);
    pool.door += OPEN;
    pool.borrows = ofl_borrow_openmp_threads(workers, stack, stand_in);
    if (!pool.borrows) {
        pool.generation++;
        wake_some();
        while (pool.started + 1 < workers && !pool.exhausted)
            add_thread();
    }

    task(job, 0);

    pool.door -= OPEN;
    for (unsigned spins = 0; pool.door; spin(&spins))
        ofl_pool_safepoint(true);
    end_job();
}

void ofl_pool_run(int workers, ofl_task *task, void *job)
{
    ofl_pool_run_with_stack(workers, task, job, OFL_SMALL_STACK);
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
