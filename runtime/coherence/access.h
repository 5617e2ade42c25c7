/* Single host accesses to this thread's space, which it must have. */
#ifndef OFL_ACCESS_H
#define OFL_ACCESS_H

#include "coherence/coherence.h"

/* Looks whether such an access needs no action, and may remember how far the answer holds. */
bool ofl_find_clear(struct ofl_space *space, struct ofl_range range, bool write);

/* Whether an earlier look found that. */
static inline bool ofl_is_known_clear(const struct ofl_space *space, struct ofl_range range,
                                      bool write)
{
    for (int k = 0; k < OFL_CLEAR_RANGES; k++)
        if (ofl_contains(space->clear.ranges[write][k], range))
            return true;
    return false;
}

static inline bool ofl_is_clear(struct ofl_space *space, struct ofl_range range, bool write)
{
    return ofl_is_known_clear(space, range, write) || ofl_find_clear(space, range, write);
}

/* Too many guards have got through the filter for nothing, the last for this access.  Rids the
 * filter of stale marks, and the access's page of its reason for one if that means no wait. */
void ofl_relieve_filter(uintptr_t address, bool write, const char *site);

/* Makes the host ready for one use.  Quick when the neighbourhood was found clear before. */
void ofl_touch(struct ofl_range range, unsigned footprint_flags, const char *site);

/* As ofl_host_acquire, but what the host is expected to read next is appended to the footprints,
 * and so comes in the same copy.  The caller has entered the space. */
void ofl_host_acquire_ahead(struct ofl_space *space, ofl_footprints *footprints);

/* How many bytes of the range have the mark.  The caller has entered the space. */
size_t ofl_bytes_with(const struct ofl_space *space, struct ofl_range rest, unsigned mark);

/* Where the space remembers that the function has guards.  Two that share a place in
 * offload_v2_vouched seldom share this one. */
static inline const void **ofl_known_callee(struct ofl_space *space, const void *callee)
{
    return &space->guarded_callees[(uintptr_t)callee % OFL_KNOWN_CALLEES];
}

#endif
