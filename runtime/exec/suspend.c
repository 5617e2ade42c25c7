/* A handler may never return, so the run first gives up its space, and keeps only the pool. */
#include "exec/suspend.h"

#include <errno.h>

#include "base/pool.h"
#include "base/signals.h"
#include "base/spare_stack.h"
#include "coherence/coherence.h"
#include "exec/run.h"

struct suspension {
    void (*prepare)(void *), (*call)(void *), *argument;
    const char *site; /* null if the run has not entered the space */
};

bool ofl_is_handler_waiting(void)
{
    return ofl_postponed_signals || (ofl_own_space && ofl_own_space->visitors);
}

static void leave_space(void *argument)
{
    struct suspension *suspension = argument;
    struct ofl_space *space = ofl_own_space;
    suspension->site = space->site;
    ofl_flush(space);
    ofl_leave_space(space);
}

static void enter_space(void *argument)
{
    const struct suspension *suspension = argument;
    ofl_enter_space(suspension->site);
}

/* A region that a handler reaches runs as written. */
static void suspend(void *argument)
{
    struct suspension *suspension = argument;
    bool was_inside = ofl_inside_region;
    ofl_inside_region = true;
    bool is_still = ofl_pool_pause();
    if (ofl_is_in_own_space())
        ofl_call_off_signal_stack(leave_space, suspension);
    if (suspension->prepare && is_still)
        suspension->prepare(suspension->argument);
    unsigned holds = ofl_signal_holds;
    ofl_signal_holds = 1;
    ofl_release_signals();
    if (suspension->call)
        suspension->call(suspension->argument);
    ofl_signal_holds = holds;
    if (suspension->site)
        ofl_call_off_signal_stack(enter_space, suspension);
    ofl_pool_resume();
    ofl_inside_region = was_inside;
}

void ofl_suspend_run(void (*call)(void *), void *argument)
{
    int saved_errno = errno;
    ofl_pool_call_on_leader(suspend, &(struct suspension){NULL, call, argument, NULL});
    errno = saved_errno;
}

void ofl_suspend_for_postponed(void (*prepare)(void *), void *argument)
{
    suspend(&(struct suspension){prepare, NULL, argument, NULL});
}

void ofl_abandon_run(void)
{
    ofl_pool_abandon();
    ofl_inside_region = false;
}
