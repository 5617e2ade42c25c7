/* A loan is a region run by someone else: acquired when it begins, and committed when it ends. */
#include "exec/lend.h"

#include <stdlib.h>

#include "base/local.h"
#include "coherence/eviction.h"
#include "memory/mappings.h"
#include "memory/allocations.h"
#include "plan/shape.h"

static void clear_loans(void *list)
{
    ofl_uses *loans = list;
    free(loans->items);
    *loans = (ofl_uses){0};
}

static struct ofl_local own_loans = {.size = sizeof(ofl_uses), .clear = clear_loans};

/* A wrong size would otherwise show much later, when the bytes come home over their neighbours. */
static unsigned flags_of_memory(struct ofl_range range)
{
    struct ofl_unit unit;
    if (!ofl_unit_at(range.lo, &unit))
        ofl_die("offload_lend: %p is not the address of host memory in use", (void *)range.lo);
    if (range.hi > (unit.flags & OFL_UNIT_LOOSE ? OFL_ADDRESS_END : unit.range.hi))
        ofl_die("offload_lend: %zu bytes at %p reach past the end of their allocation, which has "
                "%zu from there",
                ofl_size(range), (void *)range.lo, unit.range.hi - range.lo);
    return ofl_use_flags_of_unit(unit.flags) & OFL_USE_TRANSIENT;
}

uintptr_t ofl_lend(struct ofl_space *space, struct ofl_use use)
{
    static _Atomic bool told;
    ofl_mappings_changed();
    use.flags |= flags_of_memory(use.range);
    ofl_uses *loans = ofl_local(&own_loans);
    OFL_PUSH(loans, use);
    if (ofl_make_room(space, loans) && ofl_device_acquire(space, loans))
        return ofl_mirror(space, use.range.lo);
    loans->count--;
    if (!atomic_exchange(&told, true))
        ofl_say("offload_lend returns null, because %zu bytes do not fit on the GPU: %s",
                ofl_size(use.range), ofl_device_error);
    return 0;
}

void ofl_reclaim(struct ofl_space *space)
{
    ofl_uses *loans = ofl_local(&own_loans);
    ofl_device_commit(space, loans);
    ofl_mappings_changed();
    clear_loans(loans);
}

bool ofl_is_lending(void)
{
    const ofl_uses *loans = ofl_local_if_any(&own_loans);
    return loans && loans->count;
}
