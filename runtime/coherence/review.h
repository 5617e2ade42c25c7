/* Takes the data off the device once its ledger says that it does not pay there. */
#ifndef OFL_REVIEW_H
#define OFL_REVIEW_H

#include "coherence/space.h"

/* A run would have taken so long with nothing resident.  The caller has entered the space. */
void ofl_credit(struct ofl_space *space, double seconds);

/* Both empty the device, and the second closes the ledger. */
void ofl_send_home(void);
void ofl_back_out(void);

/* For this thread's space, which it has and is not in.  No library call may have written to memory
 * that guards are yet to hear of. */
static inline void ofl_review_residency(void)
{
    if (ofl_is_overdrawn(&ofl_own_space->ledger))
        ofl_back_out();
}

#endif
