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

/* The same, but looks if need be, and remembers how far the answer holds. */
bool ofl_is_clear(struct ofl_space *space, struct ofl_range range, bool write);

/* Makes the host ready for one use.  Quick when the neighbourhood was found clear before. */
void ofl_touch(struct ofl_range range, unsigned use_flags, const char *site);

/* How many bytes of the range have the mark.  The caller has entered the space. */
size_t ofl_bytes_with(const struct ofl_space *space, struct ofl_range rest, unsigned mark);

#endif
