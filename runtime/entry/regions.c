/* What compiled code calls to load files and run regions. */
#include "entry/export.h"

#include <errno.h>
#include <pthread.h>

#include "base/settings.h"
#include "memory/files.h"
#include "run/combine.h"
#include "run/output.h"
#include "run/verify.h"

void offload_v2_register(struct offload_file *file)
{
    ofl_add_file(file);
}

void offload_v2_unregister(struct offload_file *file)
{
    ofl_remove_file(file);
}

uint64_t offload_v2_least_work;

/* Until a loop has called, all do; and they go on doing so if a setting asks for every region. */
static void turn_small_loops_away(void)
{
    if (!__atomic_load_n(&offload_v2_least_work, __ATOMIC_RELAXED) &&
        ofl_settings()->device == OFFLOAD_AUTO && !ofl_settings()->verify)
        __atomic_store_n(&offload_v2_least_work, OFFLOAD_LEAST_WORK, __ATOMIC_RELAXED);
}

/* The loop as written neither sets errno nor lets its thread be cancelled, so a run must not. */
static bool call_quietly(bool (*call)(struct offload_region *, uint64_t *),
                         struct offload_region *region, uint64_t *slots)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool answer = call(region, slots);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return answer;
}

int offload_v2_run(struct offload_region *region, uint64_t *slots)
{
    turn_small_loops_away();
    return !ofl_inside_region && call_quietly(ofl_run_region, region, slots);
}

void offload_v2_ran_as_written(const uint64_t *slots)
{
    ofl_ran_as_written(slots);
}

void offload_v2_ran_on_host(struct offload_region *region, uint64_t iterations)
{
    if (!ofl_inside_region)
        ofl_count_host_run(region, iterations);
}

void offload_v2_update(void *address, int combiner, int type, int wide, uint64_t operand)
{
    ofl_update(address, combiner, type, wide, operand);
}

void offload_v2_print(void *output, uint64_t iteration, const uint64_t *words)
{
    ofl_print(output, iteration, words);
}
