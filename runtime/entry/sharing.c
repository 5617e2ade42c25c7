/* Lets one thread make host memory current in another's space.
 *
 * The visitor takes the space's lock as its owner would.  It only ever takes data off the device,
 * so what the owner knows without the lock, that some ranges need no action, stays true.
 */
#include "entry/export.h"

#include <stdlib.h>

#include "base/signals.h"
#include "coherence/packing.h"
#include "plan/shape.h"

struct offload_thread *offload_v2_thread(void)
{
    return (struct offload_thread *)&ofl_own_space;
}

static ofl_footprints footprints_of(const struct offload_runs *runs, size_t count,
                                    unsigned footprint_flags)
{
    ofl_footprints footprints = {0};
    for (const struct offload_runs *r = runs; r < runs + count; r++)
        OFL_PUSH(&footprints,
                 (struct ofl_footprint){
                     .range = ofl_range_at(r->address, (r->count - 1) * r->period + r->run),
                     .flags = footprint_flags,
                     .run = r->run,
                     .period = r->count > 1 ? r->period : 0});
    return footprints;
}

static void acquire(const struct offload_runs *runs, size_t count, unsigned flags, const char *site)
{
    ofl_footprints footprints = footprints_of(
        runs, count,
        ofl_footprint_flags(flags) | (flags & OFFLOAD_CERTAIN ? OFL_FOOTPRINT_EXACT : 0));
    struct ofl_space *space = ofl_enter_space(site);
    ofl_host_acquire(space, &footprints);
    ofl_leave_space(space);
    free(footprints.items);
}

void offload_v2_acquire(struct offload_thread *thread, const struct offload_runs *runs,
                        size_t count, unsigned flags, const char *site)
{
    if (thread == offload_v2_thread()) {
        if (offload_v2_resident && count)
            acquire(runs, count, flags, site);
        return;
    }
    OFL_HOLD_SIGNALS;
    /* If the owner has no space yet, its first upload must see what the visitor has written. */
    atomic_thread_fence(memory_order_seq_cst);
    struct ofl_space *own = ofl_own_space;
    const unsigned char *resident = offload_v2_resident;
    struct offload_filter_view filter = offload_v2_filter;
    ofl_own_space = __atomic_load_n((struct ofl_space **)thread, __ATOMIC_ACQUIRE);
    if (ofl_own_space && !ofl_device_is_closed())
        acquire(runs, count, flags, site);
    ofl_own_space = own;
    offload_v2_filter = filter;
    offload_v2_resident = resident;
}

static void copy_packed(enum ofl_direction direction, const struct offload_runs *runs, size_t count,
                        char *buffer, const char *site)
{
    ofl_footprints footprints = footprints_of(runs, count, 0);
    struct ofl_space *space = ofl_enter_space(site);
    ofl_copy_packed(space, direction, &footprints, buffer);
    ofl_leave_space(space);
    free(footprints.items);
}

void offload_v2_pack(const struct offload_runs *runs, size_t count, void *buffer, const char *site)
{
    copy_packed(OFL_TO_HOST, runs, count, buffer, site);
}

void offload_v2_unpack(const struct offload_runs *runs, size_t count, const void *buffer,
                       const char *site)
{
    copy_packed(OFL_TO_DEVICE, runs, count, (char *)buffer, site);
}
