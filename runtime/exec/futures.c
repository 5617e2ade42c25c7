/* A future belongs to a cell on its owner's stack.  Two that are alive have different cells, so a
 * cell that comes again takes its old slot, and so may any other once its frame has gone. */
#include "exec/futures.h"

#include <math.h>
#include <string.h>

#include "base/settings.h"
#include "base/signals.h"
#include "base/threads.h"
#include "memory/stack.h"

static unsigned find_slot(struct ofl_space *space, const void *cell)
{
    for (unsigned slot = 1; slot <= space->last_slot; slot++)
        if (space->futures[slot].cell == cell)
            return slot;
    for (unsigned slot = 1; slot <= space->last_slot; slot++)
        if (!ofl_is_on_stack((uintptr_t)space->futures[slot].cell))
            return slot;
    return space->last_slot + 1 < OFFLOAD_FUTURES ? ++space->last_slot : 0;
}

unsigned ofl_slot_for(const struct ofl_run *run)
{
    if (!run->cell || ofl_has_async_handlers() || ofl_settings()->verify ||
        !ofl_settings()->promote || ofl_is_on_foreign_stack() ||
        !ofl_is_on_stack((uintptr_t)run->cell))
        return 0;
    return find_slot(run->frame.space, run->cell);
}

static uint64_t bits_of(double value, bool is_single)
{
    uint64_t bits = 0;
    if (is_single)
        memcpy(&bits, &(float){(float)value}, sizeof(float));
    else
        memcpy(&bits, &value, sizeof value);
    return bits;
}

/* The host gets a quiet NaN, on which its arithmetic raises no exception. */
void ofl_leave_future(struct ofl_run *run, unsigned slot)
{
    struct ofl_future *future = &run->frame.space->futures[slot];
    bool is_single = run->region->results->type == OFFLOAD_F32;
    *future = (struct ofl_future){.cell = run->cell,
                                  .space = run->frame.space,
                                  .source = future,
                                  .awaited = {.slot = slot, .is_single = is_single},
                                  .is_pending = true};
    *run->cell = (uintptr_t)future;
    run->totals[0] = bits_of(NAN, is_single);
    if (!future->space->kernels_running) /* then no guard would fetch it before a fork */
        ofl_await_kernels(future->space);
}

struct ofl_future *ofl_derive_future(struct ofl_future *future, const struct offload_step *steps)
{
    int count = offload_count_steps(steps, OFFLOAD_MOST_STEPS);
    if (!count)
        return future;
    unsigned slot = find_slot(future->space, steps);
    if (!slot)
        return NULL;
    struct ofl_future *derived = &future->space->futures[slot];
    *derived = *future;
    derived->cell = steps;
    derived->is_pending = false;
    memcpy(derived->awaited.steps, steps, sizeof derived->awaited.steps);
    return derived;
}

static uint64_t evaluate(const struct ofl_future *future, const struct offload_step *steps)
{
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } slot = {future->source->bits};
    if (!offload_count_steps(steps, OFFLOAD_MOST_STEPS))
        steps = future->awaited.steps;
    int count = offload_count_steps(steps, OFFLOAD_MOST_STEPS);
    bool is_single = future->awaited.is_single;
    return bits_of(offload_take_steps(is_single ? slot.narrow : slot.wide, steps),
                   count ? steps[count - 1].is_single : is_single);
}

static void fetch(struct ofl_space *space)
{
    ofl_await_kernels(space);
    ofl_record_copies(OFL_TO_HOST, 1, sizeof(uint64_t), space->site);
}

uint64_t ofl_await_future(const struct ofl_future *future, const struct offload_step *steps)
{
    if (future->source->is_pending) {
        struct ofl_space *space = ofl_enter_space("(the result of a reduction)");
        fetch(space);
        ofl_leave_space(space);
    }
    return evaluate(future, steps);
}

static const struct ofl_future *future_of(const struct ofl_run *run)
{
    return run->region->awaited_arg == OFFLOAD_NONE
               ? NULL
               : (const struct ofl_future *)run->kernel_args[run->region->awaited_future_arg];
}

const struct ofl_future *ofl_awaited_by(const struct ofl_run *run)
{
    const struct ofl_future *future = future_of(run);
    return future && future->source->is_pending ? future : NULL;
}

void ofl_settle_future(struct ofl_run *run)
{
    const struct ofl_future *future = future_of(run);
    if (!future)
        return;
    if (future->source->is_pending && run->frame.space)
        fetch(run->frame.space);
    run->kernel_args[run->region->awaited_arg] = ofl_await_future(future, NULL);
    run->kernel_args[run->region->awaited_future_arg] = 0;
}
