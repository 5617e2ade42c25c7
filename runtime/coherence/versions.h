/* Tells whether resident ranges still hold what they held, so that a verdict on them can be kept.
 * The caller has entered the space. */
#ifndef OFL_VERSIONS_H
#define OFL_VERSIONS_H

#include "base/range.h"

enum { OFL_KEPT_VERSIONS = 32 };

/* Names the contents of some ranges at one time, in one space.  0 names nothing. */
typedef uint64_t ofl_version;

/* Empty when zeroed. */
struct ofl_versions {
    struct {
        ofl_version version;
        ofl_ranges ranges;
    } current[OFL_KEPT_VERSIONS];
    int count; /* the one that was asked about last comes first */
};

/* The ranges are merged, and resident, so that guards see every write.  It takes their items. */
ofl_version ofl_take_version(struct ofl_versions *versions, ofl_ranges ranges);

bool ofl_is_current(struct ofl_versions *versions, ofl_version version);

/* The host or the device may write the range, or it stops being resident. */
void ofl_contents_change(struct ofl_versions *versions, struct ofl_range range);

#endif
