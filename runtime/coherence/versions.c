/* A short list of the versions that are current.  A write to one of its ranges removes one. */
#include "coherence/versions.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static void remove_at(struct ofl_versions *versions, int at)
{
    memmove(versions->current + at, versions->current + at + 1,
            (--versions->count - at) * sizeof *versions->current);
}

static void put_first(struct ofl_versions *versions, ofl_version version, ofl_ranges ranges)
{
    memmove(versions->current + 1, versions->current,
            versions->count++ * sizeof *versions->current);
    versions->current[0].version = version;
    versions->current[0].ranges = ranges;
}

ofl_version ofl_take_version(struct ofl_versions *versions, ofl_ranges ranges)
{
    static _Atomic ofl_version last;
    if (versions->count == OFL_KEPT_VERSIONS)
        free(versions->current[--versions->count].ranges.items);
    put_first(versions, ++last, ranges);
    return versions->current[0].version;
}

bool ofl_is_current(struct ofl_versions *versions, ofl_version version)
{
    for (int k = 0; k < versions->count; k++)
        if (versions->current[k].version == version) {
            ofl_ranges ranges = versions->current[k].ranges;
            remove_at(versions, k);
            put_first(versions, version, ranges);
            return true;
        }
    return false;
}

void ofl_contents_change(struct ofl_versions *versions, struct ofl_range range)
{
    for (int k = versions->count - 1; k >= 0; k--)
        if (ofl_ranges_meet(&versions->current[k].ranges, range)) {
            free(versions->current[k].ranges.items);
            remove_at(versions, k);
        }
}
