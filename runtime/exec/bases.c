/* A base is in doubt unless it is the start of an allocation, or its access has been seen to stay
 * in that allocation.  So the parts of an arena cost one wait, and not one for each run. */
#include "exec/bases.h"

#include <stdlib.h>

#include "coherence/backing.h"
#include "coherence/eviction.h"
#include "exec/cpu.h"
#include "memory/offsets.h"

enum { SETS = 509, WAYS = 8 };

/* Keys of accesses with their allocations.  One that is pushed out is only tried again. */
static _Atomic uintptr_t trusted[SETS][WAYS];

static uintptr_t base_of(const struct ofl_run *run, const struct offload_access *access)
{
    return ofl_value(&run->frame, access->base).lo;
}

/* 0 if the access cannot be in doubt. */
static uintptr_t key_of(const struct ofl_run *run, const struct offload_access *access)
{
    struct ofl_allocation allocation;
    if (access->bounds_arg == OFFLOAD_NONE || !(access->flags & OFFLOAD_INDIRECT) ||
        access->object_size || base_of(run, access) < OFL_PAGE)
        return 0;
    uintptr_t base = base_of(run, access);
    bool is_known = ofl_allocation_at(base, &allocation);
    if (is_known && allocation.range.lo == base)
        return 0;
    /* The bounds of a loose allocation change. */
    bool is_object = is_known && !(allocation.flags & OFL_ALLOCATION_LOOSE);
    return (uintptr_t)access * 0x9e3779b97f4a7c15U + (is_object ? allocation.range.lo : base);
}

static bool is_trusted(uintptr_t key)
{
    for (int way = 0; key && way < WAYS; way++)
        if (trusted[key % SETS][way] == key)
            return true;
    return !key;
}

static bool fits_at_once(struct ofl_run *run)
{
    ofl_footprints footprints = ofl_footprints_of(run, 0, run->trips);
    bool fits =
        ofl_bytes_to_hold(run->frame.space, &footprints) <= ofl_capacity(run->frame.space) / 2;
    free(footprints.items);
    return fits; /* with its checkpoint */
}

bool ofl_must_try_bases(struct ofl_run *run)
{
    const struct offload_summary *summary = &run->region->summary;
    for (int k = 0; k < summary->access_count; k++)
        if (!is_trusted(key_of(run, &summary->accesses[k])))
            return fits_at_once(run);
    return false;
}

void ofl_trust_bases(const struct ofl_run *run)
{
    static atomic_uint turn;
    const struct offload_summary *summary = &run->region->summary;
    for (int k = 0; k < summary->access_count; k++) {
        uintptr_t key = key_of(run, &summary->accesses[k]);
        if (!is_trusted(key))
            trusted[key % SETS][turn++ % WAYS] = key;
    }
}

/* A speculative iteration may have gone anywhere. */
void ofl_learn_base(const struct ofl_run *run, int access, uintptr_t address)
{
    const struct offload_access *stray = &run->region->summary.accesses[access];
    if (run->is_speculative)
        return;
    ofl_note_offset_pointer(address, base_of(run, stray));
    ofl_tell_in_order(run, "'%s' on line %d points outside its array, which is known only now",
                      stray->name, stray->line);
}
