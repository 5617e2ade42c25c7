/* A region has one slot for good, in every thread's space.  The compiler has seen to it that no
 * call lies between a run and the uses of its result, so only a signal handler could overwrite
 * that. */
#include "exec/futures.h"

#include "base/settings.h"
#include "base/signals.h"

static _Atomic unsigned slots_given;

uint64_t ofl_slot_for(const struct ofl_run *run)
{
    if (!run->may_leave_future || ofl_has_async_handlers() || ofl_settings()->verify ||
        !ofl_settings()->promote)
        return 0;
    if (!run->state->slot)
        atomic_compare_exchange_strong(&run->state->slot, &(unsigned){0}, ++slots_given);
    return run->state->slot < OFFLOAD_FUTURES ? run->state->slot : 0;
}

bool ofl_awaits_future(const struct ofl_run *run)
{
    return run->region->awaited_arg != OFFLOAD_NONE &&
           run->kernel_args[run->region->awaited_slot_arg];
}

static uint64_t fetch(struct ofl_space *space, uint64_t slot)
{
    ofl_await_kernels(space);
    ofl_record_copies(OFL_TO_HOST, 1, sizeof(uint64_t), space->site);
    return space->mailbox->futures[slot];
}

uint64_t ofl_await_future(uint64_t slot)
{
    struct ofl_space *space = ofl_enter_space("(the result of a reduction)");
    uint64_t value = fetch(space, slot);
    ofl_leave_space(space);
    return value;
}

void ofl_settle_future(struct ofl_run *run)
{
    if (!ofl_awaits_future(run))
        return;
    uint64_t *slot = &run->kernel_args[run->region->awaited_slot_arg];
    run->kernel_args[run->region->awaited_arg] =
        run->frame.space ? fetch(run->frame.space, *slot) : ofl_await_future(*slot);
    *slot = 0;
}
