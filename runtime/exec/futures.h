/* Results that stay on the device, where later kernels read them. */
#ifndef OFL_FUTURES_H
#define OFL_FUTURES_H

#include "exec/run.h"

/* The slot in which a run that is all on the GPU may leave its result; or 0 if it must deliver it.
 */
uint64_t ofl_slot_for(const struct ofl_run *run);

/* Whether one of its kernel arguments is still on the device; and the way to fetch that. */
bool ofl_awaits_future(const struct ofl_run *run);
void ofl_settle_future(struct ofl_run *run);

/* Enters this thread's space. */
uint64_t ofl_await_future(uint64_t slot);

#endif
