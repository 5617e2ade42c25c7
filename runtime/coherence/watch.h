/* Tells whether a thread may have called code without guards since some earlier time. */
#ifndef OFL_WATCH_H
#define OFL_WATCH_H

#include "coherence/space.h"

/* A watch lasts until the space is flushed, as it is before any such call.  No two in the process
 * have the same number.  This gives that of the one under way in this thread's space, or 0. */
uint64_t ofl_current_watch(const struct ofl_space *space);

/* Returns 0 if the device has no room for it. */
uint64_t ofl_begin_watch(struct ofl_space *space);

/* Takes up again the watch that a flush has just ended, if the caller knows what the flush was for.
 */
void ofl_resume_watch(struct ofl_space *space);

#endif
