/* The library's state, its errors, and access to arguments. */
#include "ga/library.h"

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>

struct ofl_ga_world ofl_ga_world;
_Thread_local const char *ofl_ga_function;

static _Thread_local char message[256];

const char *offload_ga_error(void)
{
    return message;
}

int ofl_ga_fail(int status, const char *format, ...)
{
    int used = snprintf(message, sizeof message, "%s: ", ofl_ga_function);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof message - used, format, arguments);
    va_end(arguments);
    return status;
}

int ofl_ga_begin(const char *function)
{
    ofl_ga_function = function;
    if (ofl_ga_world.owner == offload_v2_thread())
        return OFFLOAD_GA_OK;
    return ofl_ga_fail(OFFLOAD_GA_BAD_STATE, "%s",
                       ofl_ga_world.owner
                           ? "only the thread that called offload_ga_init may use the library"
                           : "the library is not initialised: call offload_ga_init first");
}

static int touch(const void *address, size_t size, unsigned flags, const char *name)
{
    if (!address && size)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "'%s' is null", name);
    if (offload_v2_resident)
        offload_v2_touch(address, size, flags, ofl_ga_function);
    return OFFLOAD_GA_OK;
}

int ofl_ga_input(const void *address, size_t size, const char *name)
{
    return touch(address, size, OFFLOAD_READ, name);
}

int ofl_ga_output(void *address, size_t size, const char *name)
{
    return touch(address, size, OFFLOAD_READ | OFFLOAD_WRITE | OFFLOAD_POINTERS, name);
}

void ofl_ga_await(size_t count, MPI_Request *requests)
{
    for (size_t k = 0; k < count;) {
        int done;
        MPI_Test(&requests[k], &done, MPI_STATUS_IGNORE);
        if (done)
            k++;
        else
            sched_yield();
    }
}
