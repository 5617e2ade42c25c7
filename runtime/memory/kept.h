/* The program's memory that the C library uses in calls which take no pointer to it, and which
 * only interposing shows: the state array of random(3).  It must not stay on the device.
 *
 * A stream's buffer and the environment can be found at each call; see coherence/streams.c and
 * entry/library.c. */
#ifndef OFL_KEPT_H
#define OFL_KEPT_H

#include "base/range.h"

/* Empty if there is none. */
struct ofl_range ofl_kept_memory(void);

#endif
