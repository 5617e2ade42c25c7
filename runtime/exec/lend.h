/* Loans of device memory to code that the plugin did not compile.  Each thread has its own. */
#ifndef OFL_LEND_H
#define OFL_LEND_H

#include "coherence/coherence.h"

/* Makes the device ready for the footprint, and returns its address there.  Returns 0
 * if there is no room.  The caller has entered the space. */
uintptr_t ofl_lend(struct ofl_space *space, struct ofl_footprint footprint);

/* Ends all loans: what the borrowers do is on the compute stream by now. */
void ofl_reclaim(struct ofl_space *space);

/* While this holds, code without guards may run with data left on the device. */
bool ofl_is_lending(void);

#endif
