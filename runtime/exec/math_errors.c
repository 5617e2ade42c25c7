/* Of all errors, that of the last iteration counts. */
#include "exec/math_errors.h"

#include <errno.h>

static bool sets_errno(const struct ofl_run *run)
{
    return run->program_errno && (run->region->status & OFFLOAD_ERRNO);
}

void ofl_iterate(struct ofl_run *run, const uint64_t *kernel_args, uint64_t first, uint64_t last,
                 uint64_t *partial)
{
    bool was_inside = ofl_inside_region;
    ofl_inside_region = true;
    errno = 0;
    run->version->cpu(kernel_args, first, last, partial);
    ofl_inside_region = was_inside;
    if (errno != EDOM && errno != ERANGE)
        return;
    uint64_t key = ofl_error_key(first, errno), known = run->cpu_error;
    while (known < key && !atomic_compare_exchange_weak(&run->cpu_error, &known, key)) {
    }
}

/* A signal handler may have settled errno since the run's last launch. */
void ofl_expect_gpu_errors(struct ofl_run *run)
{
    struct ofl_space *space = run->frame.space;
    if (!sets_errno(run) || (run->errors && space->errors.runs))
        return;
    bool may_be_undone = run->is_attempt || run->region->verdict_word != OFFLOAD_NONE;
    run->errors = ofl_defer_errno(space, run->program_errno, may_be_undone);
}

void ofl_deliver_errors(struct ofl_run *run, bool is_done)
{
    uint64_t last = is_done && sets_errno(run) ? run->cpu_error : 0;
    if (run->errors && (last || !is_done)) {
        uint64_t on_gpu = ofl_take_error(run->frame.space);
        uint64_t width = ofl_max(ofl_value(&run->frame, run->version->width).lo, 1);
        if (is_done && on_gpu >= run->errors)
            last = ofl_max(last,
                           ofl_error_key((on_gpu - run->errors) / 2 / width, ofl_error_of(on_gpu)));
    }
    if (last)
        *run->program_errno = ofl_error_of(last);
}
