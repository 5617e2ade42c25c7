/* A loan is a region run by someone else: acquired when it begins, and committed when it ends. */
#include "exec/lend.h"

#include <stdlib.h>

#include "base/local.h"
#include "coherence/eviction.h"
#include "memory/allocations.h"
#include "memory/mappings.h"
#include "plan/shape.h"

static void clear_loans(void *list)
{
    ofl_footprints *loans = list;
    free(loans->items);
    *loans = (ofl_footprints){0};
}

static struct ofl_local own_loans = {.size = sizeof(ofl_footprints), .clear = clear_loans};

/* A wrong size would otherwise show much later, when the bytes come home over their neighbours. */
static unsigned flags_of_memory(struct ofl_range range)
{
    struct ofl_allocation allocation;
    if (!ofl_allocation_at(range.lo, &allocation))
        ofl_die("offload_lend: %p is not the address of host memory in use", (void *)range.lo);
    if (range.hi >
        (allocation.flags & OFL_ALLOCATION_LOOSE ? OFL_ADDRESS_END : allocation.range.hi))
        ofl_die("offload_lend: %zu bytes at %p reach past the end of their allocation, which has "
                "%zu from there",
                ofl_size(range), (void *)range.lo, allocation.range.hi - range.lo);
    return ofl_footprint_flags_of_allocation(allocation.flags) & OFL_FOOTPRINT_TRANSIENT;
}

uintptr_t ofl_lend(struct ofl_space *space, struct ofl_footprint footprint)
{
    static _Atomic bool told;
    space->ledger.is_open = false; /* the data must stay, and what it saves is not known */
    ofl_mappings_changed();
    footprint.flags |= flags_of_memory(footprint.range);
    ofl_footprints *loans = ofl_local(&own_loans);
    OFL_PUSH(loans, footprint);
    if (ofl_make_room(space, loans) && ofl_device_acquire(space, loans)) {
        space->device->expose_stream(space->compute_stream);
        return ofl_mirror(space, footprint.range.lo);
    }
    loans->count--;
    if (!atomic_exchange(&told, true))
        ofl_say("offload_lend returns null, because %zu bytes do not fit on the GPU: %s",
                ofl_size(footprint.range), ofl_device_error);
    return 0;
}

void ofl_reclaim(struct ofl_space *space)
{
    ofl_footprints *loans = ofl_local(&own_loans);
    ofl_device_commit(space, loans);
    ofl_mappings_changed();
    clear_loans(loans);
}

bool ofl_is_lending(void)
{
    const ofl_footprints *loans = ofl_local_if_any(&own_loans);
    return loans && loans->count;
}
