/* Single host accesses to this thread's space, which it must have. */
#ifndef OFL_ACCESS_H
#define OFL_ACCESS_H

#include "coherence/coherence.h"

/* Whether an earlier look found that such an access needs no action. */
static inline bool ofl_is_known_clear(const struct ofl_space *space, struct ofl_range range,
                                      bool write)
{
    for (int k = 0; k < OFL_CLEAR_RANGES; k++)
        if (ofl_contains(space->clear[write][k], range))
            return true;
    return false;
}

/* Makes the host ready for one use.  Quick when the neighbourhood was found clear before. */
void ofl_touch(struct ofl_range range, unsigned use_flags, const char *site);

/* Whether the device has no copy of the range, and no pointers were followed from it. */
bool ofl_is_untouched(struct ofl_range range);

/* How many bytes of the range have the mark.  The caller has entered the space. */
size_t ofl_bytes_with(const struct ofl_space *space, struct ofl_range rest, unsigned mark);

/* Copies or fills on the device, if that is where the data is. */
bool ofl_copy_on_device(struct ofl_range to, uintptr_t from, const char *site);
bool ofl_fill_on_device(struct ofl_range to, int byte, const char *site);

#endif
