/* The runtime's own threads are told from the program's by name.  A thread inherits its
 * creator's name, and the driver renames some of its own. */
#include "base/threads.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/affinity.h"
#include "base/openmp.h"

/* With no limit on the main thread's stack, the C library gives other threads only 2 MiB. */
#define LARGEST_STACK (256 * OFL_MIB)

static const char *const own_names[] = {"offload:worker", "cuda-EvtHandlr", "cuda0"};

/* While these differ, one of the program's threads may have our name. */
static atomic_uint names_lent, names_returned;

void ofl_call_as_own_thread(void (*run)(void *), void *argument)
{
    char name[16];
    int cancel_state;
    sigset_t all, before;
    sigfillset(&all);
    prctl(PR_GET_NAME, name);
    names_lent++;
    prctl(PR_SET_NAME, own_names[0]);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    run(argument);
    pthread_setcancelstate(cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    prctl(PR_SET_NAME, name);
    names_returned++;
}

/* The C library needs /proc, and a file descriptor, to tell this. */
static struct ofl_range main_stack(void)
{
    /* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's name */
    extern void *__libc_stack_end;
    struct rlimit limit;
    uintptr_t end = ((uintptr_t)__libc_stack_end | (OFL_PAGE - 1)) + 1;
    getrlimit(RLIMIT_STACK, &limit);
    return (struct ofl_range){end - ofl_min(limit.rlim_cur, OFL_ADDRESS_END / 1024), end};
}

static struct ofl_range find_own_stack(void)
{
    pthread_attr_t attributes;
    void *start;
    size_t size;
    int error = pthread_getattr_np(pthread_self(), &attributes);
    if (error && gettid() == getpid())
        return main_stack();
    if (error)
        ofl_die("cannot find this thread's stack: %s", strerror(error));
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    return ofl_range_at(start, size);
}

struct ofl_range ofl_own_stack(void)
{
    static _Thread_local uintptr_t lo, hi; /* a struct would be padded, and static TLS is scarce */
    if (!hi) {
        struct ofl_range stack = find_own_stack();
        lo = stack.lo;
        hi = stack.hi;
    }
    return (struct ofl_range){lo, hi};
}

size_t ofl_stack_for_threads(void)
{
    return ofl_min(ofl_size(ofl_own_stack()), LARGEST_STACK);
}

struct birth {
    void *(*run)(void *), *argument;
    pthread_t thread;
    int error;
};

/* Under `ulimit -v`, the program must not run out of addresses because of our threads. */
static bool may_take_addresses(size_t bytes)
{
    static atomic_size_t taken;
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) != 0 ||
           atomic_fetch_add(&taken, bytes) + bytes <= limit.rlim_cur / 4;
}

static void create(void *argument)
{
    struct birth *birth = argument;
    pthread_attr_t attributes;
    size_t stack;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    stack = ofl_max(stack, ofl_stack_for_threads());
    pthread_attr_setstacksize(&attributes, stack);
    birth->error = may_take_addresses(stack) ? ofl_create_unbound(&birth->thread, &attributes,
                                                                  birth->run, birth->argument)
                                             : ENOMEM;
    pthread_attr_destroy(&attributes);
}

int ofl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    struct birth birth = {.run = run, .argument = argument};
    ofl_call_as_own_thread(create, &birth);
    *thread = birth.thread;
    return birth.error;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Unless the program's own name, which its threads have, is like it. */
static bool is_own_name(const char *name)
{
    for (size_t k = 0; k < sizeof own_names / sizeof *own_names; k++)
        if (starts_with(name, own_names[k]))
            return !starts_with(program_invocation_short_name, own_names[k]);
    return false;
}

/* A main thread that has ended stays in the list, as a zombie. */
static bool is_programs(DIR *tasks, long task)
{
    char path[32], status[64] = ""; /* as in "1234 (name) S ..." */
    snprintf(path, sizeof path, "%ld/stat", task);
    int file = openat(dirfd(tasks), path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    bool known = read(file, status, sizeof status - 1) > 0;
    close(file);
    const char *before = strchr(status, '('), *after = strrchr(status, ')');
    if (!known || !before || !after)
        return true;
    return task == getpid() ? !starts_with(after, ") Z") : !is_own_name(before + 1);
}

bool ofl_is_only_thread(void)
{
    /* Reading names is slow, so remember a digest of the last set of threads that passed. */
    static _Atomic unsigned long passed;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return false;
    long self = gettid();
    bool is_openmp_idle = ofl_are_openmp_threads_idle();
    unsigned long digest = 2 * self + is_openmp_idle;
    for (struct dirent *entry; (entry = readdir(tasks));)
        digest = digest * 1000003 + strtol(entry->d_name, NULL, 10);

    bool only = true;
    if (digest != passed) {
        unsigned returned = names_returned;
        rewinddir(tasks);
        for (struct dirent *entry; only && (entry = readdir(tasks));) {
            long task = strtol(entry->d_name, NULL, 10);
            only = task == 0 || task == self || (is_openmp_idle && ofl_is_openmp_thread(task)) ||
                   !is_programs(tasks, task);
        }
        only = only && names_lent == returned;
        if (only)
            passed = digest;
    }
    closedir(tasks);
    return only;
}

/* After the main thread has called pthread_exit, the process is to end with the program's last
 * thread.  The C library would wait for ours and the driver's too. */
static void *exit_after_program(void *unused)
{
    (void)unused;
    while (!ofl_is_only_thread())
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    exit(0);
}

static void main_thread_ends(void *unused)
{
    pthread_t thread;
    ofl_start_thread(&thread, exit_after_program, unused);
}

static pthread_key_t main_thread;

static void start_afresh(void)
{
    names_lent = names_returned = 0;
    pthread_setspecific(main_thread, &main_thread);
}

__attribute__((constructor(101))) static void watch_main_thread(void)
{
    pthread_key_create(&main_thread, main_thread_ends);
    if (gettid() == getpid())
        pthread_setspecific(main_thread, &main_thread);
    pthread_atfork(NULL, NULL, start_afresh);
}

double ofl_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
