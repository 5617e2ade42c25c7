/* Opens the process's one device, and closes it to a forked child and at exit. */
#include "device/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/local.h"
#include "base/report.h"
#include "base/spare_stack.h"
#include "base/threads.h"
#include "device/cuda_driver.h"

static struct ofl_device device;
static _Atomic enum ofl_cuda_state state = OFL_CUDA_BROKEN;
static _Atomic bool tried; /* and the state is final */
static char start_error[sizeof ofl_device_error];
static _Atomic(const char *) closed; /* the reason */
static _Atomic pid_t exiting_thread;

ofl_error_text *ofl_own_device_error(void)
{
    static struct ofl_local error = {.size = sizeof(ofl_error_text)};
    return ofl_local(&error);
}

size_t ofl_address_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                                : SIZE_MAX;
}

void ofl_blame_address_limit(void)
{
    size_t said = strlen(ofl_device_error), limit = ofl_address_limit();
    if (limit != SIZE_MAX)
        snprintf(ofl_device_error + said, sizeof ofl_device_error - said,
                 "; ulimit -v allows the process only %zu MiB of addresses", limit / OFL_MIB);
}

void *ofl_pages_for_device(size_t size)
{
    void *pages = ofl_try_pages(size);
    if (pages)
        return pages;
    const char *cause = strerror(errno);
    snprintf(ofl_device_error, sizeof ofl_device_error,
             "out of host memory: cannot map %zu bytes: %s", size, cause);
    ofl_blame_address_limit();
    return NULL;
}

void ofl_close_device(void)
{
    exiting_thread = gettid();
    closed = "the driver shuts down as the program exits";
}

/* Not for ever: an exit handler that went unseen may be waiting for this thread. */
void ofl_yield_to_exit(void)
{
    unsigned seconds = closed && exiting_thread != gettid() ? 10 : 0;
    while (seconds)
        seconds = sleep(seconds);
}

static void close_in_child(void)
{
    closed = "a forked child cannot use the GPU";
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, close_in_child);
}

static void start(void *unused)
{
    (void)unused;
    state = ofl_cuda_start();
    if (state == OFL_CUDA_READY && !ofl_cuda_describe(&device))
        state = OFL_CUDA_BROKEN;
    snprintf(start_error, sizeof start_error, "%s", ofl_device_error);
    if (state == OFL_CUDA_READY) {
        ofl_record_device(device.name);
        atexit(ofl_close_device); /* registered after the driver's handler, so it runs before */
    }
    tried = true;
}

static void start_with_room(void *unused)
{
    ofl_call_on_spare_stack(start, unused);
}

/* The driver's threads count as ours.  No other thread could load the driver if this one is in a
 * library's constructor, since it then holds the dynamic loader's lock. */
static void start_once(void)
{
    ofl_cuda_note_choice();
    ofl_call_as_own_thread(start_with_room, NULL);
}

const struct ofl_device *ofl_open_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *problem = closed;
    if (!problem) {
        pthread_once(&once, start_once);
        if (state == OFL_CUDA_READY)
            return &device;
    }
    snprintf(ofl_device_error, sizeof ofl_device_error, "%s", problem ? problem : start_error);
    return NULL;
}

/* ---- Starting ahead of need ---- */

static struct {
    atomic_flag begun;
    _Atomic bool running, is_abandoned;
    ofl_preparation *prepare;
} ahead = {.begun = ATOMIC_FLAG_INIT};

static void *start_ahead(void *unused)
{
    ahead.prepare(ofl_open_device());
    ahead.running = false;
    return unused;
}

void ofl_await_device_start(void)
{
    while (ofl_device_is_starting())
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
}

static void abandon_start(void)
{
    ahead.is_abandoned = true;
    ofl_await_device_start();
}

static void await_at_thread_end(void *unused)
{
    (void)unused;
    abandon_start();
}

bool ofl_is_start_abandoned(void)
{
    return ahead.is_abandoned;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C library's names
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *library);
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

/* The driver's exit handlers must not run while it starts.  They are registered after any of ours,
 * and so run first; but exit runs its own thread's destructors before them all. */
void ofl_start_device_ahead(ofl_preparation *prepare)
{
    if (closed || tried || atomic_flag_test_and_set(&ahead.begun))
        return;
    ofl_cuda_note_choice();
    ahead.prepare = prepare;
    ahead.running = true;
    __cxa_thread_atexit_impl(await_at_thread_end, NULL, &__dso_handle);
    atexit(abandon_start);
    pthread_t thread;
    int error = ofl_start_thread(&thread, start_ahead, NULL);
    if (!error) {
        pthread_detach(thread);
        return;
    }
    snprintf(ofl_device_error, sizeof ofl_device_error,
             "no thread can be started for the driver: %s", strerror(error));
    prepare(NULL);
    ahead.running = false;
}

/* ---- Its state ---- */

bool ofl_device_is_starting(void)
{
    return ahead.running && !closed;
}

bool ofl_device_is_ready(void)
{
    return tried && state == OFL_CUDA_READY && !ahead.running && !closed;
}

bool ofl_device_has_failed(void)
{
    return closed || (tried && state != OFL_CUDA_READY);
}

bool ofl_may_have_device(void)
{
    static _Atomic enum { UNKNOWN, ABSENT, PRESENT } driver;
    if (driver == UNKNOWN)
        driver = ofl_cuda_is_installed() ? PRESENT : ABSENT;
    return driver == PRESENT && !ofl_device_has_failed();
}

bool ofl_device_is_absent(void)
{
    return state == OFL_CUDA_ABSENT;
}

bool ofl_device_is_closed(void)
{
    return closed;
}
