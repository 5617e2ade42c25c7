/* Collects the errors that kernels have noted, and hands the last to the program. */
#include "coherence/errors.h"

#include <errno.h>
#include <stddef.h>

#include "base/report.h"
#include "coherence/space.h"

enum { RUN_SHIFT = 48, MOST_RUNS = (1 << (64 - RUN_SHIFT)) - 1 };

uint64_t ofl_error_key(uint64_t iteration, int error)
{
    return ((uint64_t)1 << RUN_SHIFT) + 2 * iteration + (error == ERANGE);
}

int ofl_error_of(uint64_t key)
{
    return key % 2 ? ERANGE : EDOM;
}

uint64_t ofl_take_error(struct ofl_space *space)
{
    enum { BYTES = sizeof space->mailbox->errors };
    if (space->is_closed)
        return 0;
    ofl_await_kernels(space);
    if (!space->mailbox->has_errors)
        return 0;
    const struct ofl_device *device = space->device;
    device->download(space->compute_stream, space->mailbox->errors,
                     space->scratch + offsetof(struct offload_scratch, errors), BYTES);
    device->fill(space->compute_stream,
                 space->scratch + offsetof(struct offload_scratch, has_errors), 0,
                 sizeof(uint64_t) + BYTES);
    device->await_stream(space->compute_stream);
    ofl_record_copies(OFL_TO_HOST, 1, BYTES, space->site);
    space->mailbox->has_errors = 0;
    uint64_t last = 0;
    for (int k = 0; k < OFFLOAD_ERROR_SLOTS; k++)
        last = ofl_max(last, space->mailbox->errors[k]);
    return last;
}

void ofl_settle_errno(struct ofl_space *space)
{
    struct ofl_errors *errors = &space->errors;
    if (!errors->runs)
        return;
    uint64_t key = ofl_take_error(space);
    int *program_errno = errors->place ? errors->place : &space->saved_errno;
    if (!*program_errno)
        *program_errno = key ? ofl_error_of(key) : errors->taken;
    errors->runs = 0;
}

uint64_t ofl_defer_errno(struct ofl_space *space, int *program_errno, bool may_be_undone)
{
    struct ofl_errors *errors = &space->errors;
    errors->place = program_errno;
    if (*program_errno || may_be_undone || errors->runs == MOST_RUNS)
        ofl_settle_errno(space);
    if (!errors->runs)
        errors->taken = *program_errno;
    *program_errno = 0;
    return ++errors->runs << RUN_SHIFT;
}
