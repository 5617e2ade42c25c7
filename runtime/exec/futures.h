/* Results that stay on the device, where later kernels read them. */
#ifndef OFL_FUTURES_H
#define OFL_FUTURES_H

#include "exec/run.h"

/* The slot in which a run that is all on the GPU may leave its result; or 0 if it must deliver it.
 * The second says that it has done so. */
unsigned ofl_slot_for(const struct ofl_run *run);
void ofl_leave_future(struct ofl_run *run, unsigned slot);

/* Null unless one of the run's kernel arguments is still on the device.  The second fetches that.
 */
const struct ofl_future *ofl_awaited_by(const struct ofl_run *run);
void ofl_settle_future(struct ofl_run *run);

/* The future after the steps, whose address serves as its cell.  Null if there is no room. */
struct ofl_future *ofl_derive_future(struct ofl_future *future, const struct offload_step *steps);

/* The bits of the future after the steps, if there are any.  It may enter this thread's space. */
uint64_t ofl_await_future(const struct ofl_future *future, const struct offload_step *steps);

#endif
