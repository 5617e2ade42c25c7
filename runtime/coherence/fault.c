/* Reports what a kernel left in the mailbox when it could not go on. */
#undef NDEBUG
#include <assert.h>
#include <stdlib.h>

#include "coherence/space.h"

void ofl_check_mailbox(const struct ofl_space *space)
{
    const struct offload_mailbox *box = space->mailbox;
    if (box->fault == OFFLOAD_FAULT_NONE)
        return;
    const struct offload_region *region = (const void *)box->region;
    switch (box->fault) {
    case OFFLOAD_FAULT_ASSERT:
        __assert_fail((const char *)box->detail[0], (const char *)box->detail[1],
                      (unsigned)box->detail[2], (const char *)box->detail[3]);
    case OFFLOAD_FAULT_OUTSIDE: {
        const struct offload_access *access = &region->summary.accesses[box->detail[0]];
        ofl_die("%s:%d: the access to '%s' on line %d is at %#llx, outside the allocation that its "
                "base points into",
                region->file, region->line, access->name, access->line, box->detail[1]);
    }
    default:
        ofl_say("%s:%d: this region called abort", region->file, region->line);
        abort();
    }
}
