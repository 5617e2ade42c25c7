/* The unit of eviction is the mapping, since the device releases a mapping only whole. */
#include "coherence/eviction.h"

#include <stdlib.h>

#include "coherence/backing.h"
#include "coherence/staging_ring.h"
#include "memory/huge_pages.h"

/* Merged.  The caller frees the items. */
static ofl_ranges granules_of(const struct ofl_space *space, const ofl_footprints *footprints)
{
    ofl_ranges granules = {0};
    for (size_t k = 0; k < footprints->count; k++)
        OFL_PUSH(&granules, ofl_widen(footprints->items[k].range, space->device->granule));
    ofl_ranges_merge(&granules, 0);
    return granules;
}

size_t ofl_bytes_to_hold(const struct ofl_space *space, const ofl_footprints *footprints)
{
    ofl_ranges granules = granules_of(space, footprints);
    size_t bytes = ofl_ranges_size(&granules);
    free(granules.items);
    return bytes;
}

static void evict(struct ofl_space *space, struct ofl_range mapping)
{
    ofl_host_acquire_range(space, mapping, OFL_FOOTPRINT_READ);
    ofl_await_arrival(space, mapping);
    ofl_forget(space, mapping);
    ofl_unback(space, mapping);
}

/* One that holds no data if there is one, else the oldest.  Null if all are in use now. */
static const struct ofl_mapping *choose_victim(const struct ofl_space *space)
{
    const struct ofl_mapping *victim = NULL;
    for (size_t k = 0; k < space->mappings.count; k++) {
        const struct ofl_mapping *mapping = &space->mappings.items[k];
        if (mapping->used_at == space->use_clock)
            continue;
        if (!ofl_map_any(&space->states, mapping->range, OFL_RESIDENT))
            return mapping;
        if (!victim || mapping->used_at < victim->used_at)
            victim = mapping;
    }
    return victim;
}

static bool back_all(struct ofl_space *space, const ofl_ranges *granules)
{
    for (size_t k = 0; k < granules->count;) {
        const struct ofl_mapping *victim;
        if (ofl_back(space, granules->items[k]))
            k++;
        else if ((victim = choose_victim(space)))
            evict(space, victim->range);
        else
            return false;
    }
    return true;
}

static bool use_backing(struct ofl_space *space, const ofl_footprints *footprints)
{
    bool backed = true;
    for (size_t k = 0; k < footprints->count; k++)
        backed &= ofl_use_backing(space, footprints->items[k].range);
    return backed;
}

void ofl_make_room_ahead(struct ofl_space *space, const ofl_footprints *footprints)
{
    if (use_backing(space, footprints))
        return;
    ofl_ranges granules = granules_of(space, footprints);
    back_all(space, &granules);
    free(granules.items);
}

bool ofl_make_room(struct ofl_space *space, const ofl_footprints *footprints)
{
    space->use_clock++;
    if (use_backing(space, footprints))
        return true;

    for (const struct ofl_footprint *footprint = footprints->items;
         footprint < footprints->items + footprints->count; footprint++)
        if ((footprint->flags & OFL_FOOTPRINT_WRITE) && footprint->run &&
            footprint->run >= footprint->period / 2)
            ofl_expect_dense_writes(footprint->range);
    ofl_ranges granules = granules_of(space, footprints);
    bool may_fit = ofl_is_within_limit(space, ofl_ranges_size(&granules));
    bool backed = may_fit && back_all(space, &granules);
    /* The mappings that are left may hold much besides the footprints. */
    if (may_fit && !backed && ofl_ranges_size(&granules) <= ofl_capacity(space)) {
        while (space->mappings.count)
            evict(space, space->mappings.items[0].range);
        backed = back_all(space, &granules);
    }
    free(granules.items);
    return backed;
}
