/* There is one copy for the process, so threads that run regions at once must agree on it. */
#include "checks/library_state.h"

#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "base/interpose.h"
#include "base/lock.h"
#include "base/threads.h"
#include "coherence/coherence.h"

__attribute__((visibility("default"))) struct offload_library offload_v2_library;

OFL_DEFINE_LOCK(lock); /* guards changes to that */

__attribute__((constructor(101))) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, drop_lock);
}

/* The C library tells its generator's constants only by what it makes of a state. */
static uint64_t step_from(unsigned short low)
{
    unsigned short state[3] = {low};
    OFL_NEXT(nrand48)(state);
    return state[0] | (uint64_t)state[1] << 16 | (uint64_t)state[2] << 32;
}

static void read_state(struct offload_library *state)
{
    memcpy(state->classes, *__ctype_b_loc() + OFFLOAD_LEAST_CHARACTER, sizeof state->classes);
    memcpy(state->lower, *__ctype_tolower_loc() + OFFLOAD_LEAST_CHARACTER, sizeof state->lower);
    memcpy(state->upper, *__ctype_toupper_loc() + OFFLOAD_LEAST_CHARACTER, sizeof state->upper);
    state->addend = step_from(0);
    state->multiplier = step_from(1) - state->addend;
}

static bool is_that_of_process(const struct offload_library *state)
{
    if (uselocale(0) == LC_GLOBAL_LOCALE)
        return true;
    struct offload_library global;
    locale_t own = uselocale(LC_GLOBAL_LOCALE);
    read_state(&global);
    uselocale(own);
    return memcmp(&global, state, sizeof global) == 0;
}

bool ofl_update_library_state(const struct ofl_run *run)
{
    struct offload_library state;
    read_state(&state);
    if (!is_that_of_process(&state) && !ofl_is_only_thread()) {
        ofl_tell_in_order(run, "its thread has a locale of its own");
        return false;
    }
    take_lock();
    bool has_changed = memcmp(&offload_v2_library, &state, sizeof state) != 0;
    if (has_changed)
        offload_v2_library = state;
    drop_lock();
    if (has_changed && run->frame.space) /* the device's copy is never dirty */
        ofl_host_acquire_range(run->frame.space, ofl_range_at(&offload_v2_library, sizeof state),
                               OFL_FOOTPRINT_WRITE);
    return true;
}
