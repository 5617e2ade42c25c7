/* A kernel cannot be interrupted, so the run is cut into slices, each of which is waited for. */
#include "exec/slices.h"

#include "base/signals.h"
#include "base/threads.h"
#include "exec/suspend.h"

/* Until its kernel has been timed, a run with less work is taken to be short. */
#define LONG_WORK 1e9
#define FIRST_SLICE_WORK 1e7

enum { GROWTH = 4 }; /* of slices, until one takes long enough to hide the wait */

static bool may_be_long(const struct ofl_run *run)
{
    double seconds = ofl_kernel_seconds(run);
    return seconds > 0 ? seconds > GROWTH * OFL_SIGNAL_SECONDS : ofl_work(run) > LONG_WORK;
}

uint64_t ofl_gpu_iterate_in_slices(struct ofl_gpu_share *share, uint64_t first, uint64_t last)
{
    struct ofl_run *run = share->run;
    if (!ofl_has_async_handlers() || run->state->program.prints || !may_be_long(run))
        return ofl_gpu_iterate(share, first, last);
    uint64_t size = 1 + (uint64_t)((double)run->trips * FIRST_SLICE_WORK / ofl_work(run));
    size = ofl_divide_up(ofl_max(size, ofl_full_wave(share)), share->alignment) * share->alignment;
    for (;;) {
        double start = ofl_now();
        uint64_t end = first + ofl_min(size, last - first);
        first = ofl_gpu_iterate(share, first, end);
        if (first < end || first == last)
            return first;
        ofl_await_kernels(run->frame.space);
        if (ofl_now() - start < OFL_SIGNAL_SECONDS && size <= last / GROWTH)
            size *= GROWTH;
        if (ofl_is_handler_waiting())
            ofl_suspend_for_postponed(NULL, NULL);
    }
}
