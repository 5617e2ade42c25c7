/* Opens the process's one device, and closes it to a forked child and at exit. */
#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/report.h"
#include "base/threads.h"
#include "device/cuda_driver.h"

_Thread_local char ofl_device_error[512];
_Thread_local const char *ofl_last_launch;

static struct ofl_device device;
static enum ofl_cuda_state state = OFL_CUDA_BROKEN;
static char start_error[sizeof ofl_device_error];
static _Atomic(const char *) closed; /* the reason */

static void close_at_exit(void)
{
    closed = "the driver shuts down as the program exits";
}

static void close_in_child(void)
{
    closed = "a forked child cannot use the GPU";
}

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, close_in_child);
}

static void *start(void *unused)
{
    state = ofl_cuda_start();
    if (state == OFL_CUDA_READY && !ofl_cuda_describe(&device))
        state = OFL_CUDA_BROKEN;
    snprintf(start_error, sizeof start_error, "%s", ofl_device_error);
    if (state == OFL_CUDA_READY) {
        ofl_record_device(device.name);
        atexit(close_at_exit); /* registered after the driver's handler, so it runs before */
    }
    return unused;
}

/* On a thread of ours, so that the driver's threads count as ours too. */
static void start_on_own_thread(void)
{
    pthread_join(ofl_start_thread(start, NULL), NULL);
}

const struct ofl_device *ofl_open_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *problem = closed;
    if (!problem) {
        pthread_once(&once, start_on_own_thread);
        if (state == OFL_CUDA_READY)
            return &device;
    }
    snprintf(ofl_device_error, sizeof ofl_device_error, "%s", problem ? problem : start_error);
    return NULL;
}

bool ofl_device_is_absent(void)
{
    return state == OFL_CUDA_ABSENT;
}

bool ofl_device_is_closed(void)
{
    return closed;
}
