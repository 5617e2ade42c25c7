/* The device takes all of a write's range for its own, written or not.  So a run can be cut only
 * where the ranges written before and after lie apart. */
#include "placement/division.h"

#include <stdlib.h>

#include "exec/cpu.h"

static bool is_copied(const struct ofl_team *team, struct ofl_range range)
{
    for (int k = 0; k < team->region->array_reduction_count; k++)
        if (!ofl_is_empty(ofl_intersect(team->copied[k], range)))
            return true;
    return false;
}

ofl_footprints ofl_direct_writes(struct ofl_run *run, const struct ofl_team *team, uint64_t first,
                                 uint64_t last)
{
    ofl_footprints footprints = ofl_footprints_of(run, first, last);
    size_t kept = 0;
    for (size_t k = 0; k < footprints.count; k++)
        if ((footprints.items[k].flags & OFL_FOOTPRINT_WRITE) &&
            !is_copied(team, footprints.items[k].range))
            footprints.items[kept++] = footprints.items[k];
    footprints.count = kept;
    return footprints;
}

static ofl_ranges ranges_of(ofl_footprints footprints)
{
    ofl_ranges ranges = {0};
    for (size_t k = 0; k < footprints.count; k++)
        OFL_PUSH(&ranges, footprints.items[k].range);
    ofl_ranges_merge(&ranges, 0);
    free(footprints.items);
    return ranges;
}

bool ofl_writes_lie_apart(struct ofl_run *run, const struct ofl_team *team, uint64_t cut)
{
    ofl_ranges before = ranges_of(ofl_direct_writes(run, team, 0, cut));
    ofl_ranges after = ranges_of(ofl_direct_writes(run, team, cut, run->trips));
    bool apart = true;
    for (size_t k = 0; apart && k < before.count; k++)
        apart = !ofl_ranges_meet(&after, before.items[k]);
    free(before.items);
    free(after.items);
    return apart;
}

static size_t bytes_touched(struct ofl_run *run, uint64_t last)
{
    ofl_ranges ranges = ranges_of(ofl_footprints_of(run, 0, last));
    size_t bytes = ofl_ranges_size(&ranges);
    free(ranges.items);
    return bytes;
}

bool ofl_data_divides(struct ofl_run *run)
{
    return run->trips > 1 &&
           3 * bytes_touched(run, run->trips / 2) < 2 * bytes_touched(run, run->trips);
}
