/* The road for large transfers: a ring of pinned buffers in each direction.
 *
 * One CPU thread cannot fill the bus, so a thread team of them stages the bytes.  The thread that
 * holds the staging ring calls the driver, and the rings turn only while it is in these functions.
 */
#ifndef OFL_STAGING_RING_H
#define OFL_STAGING_RING_H

#include "coherence/transfer.h"

/* Calls `task` on this thread, with a staging ring in the space and a thread team fit to move
 * `bytes`.  When it returns, all downloads have arrived.  The space has no staging ring if no
 * memory can be pinned. */
void ofl_with_staging_ring(struct ofl_space *space, size_t bytes, void (*task)(void *),
                           void *argument);

/* Queues a span, to cross after the work on the compute stream that it conflicts with. */
void ofl_convey(struct ofl_space *space, enum ofl_direction direction, struct ofl_span span,
                ofl_stager *stage);

/* Bracket a slow call to the driver, during which one of the thread team turns the rings.  The
 * space must be left alone in between.  These and the next two do nothing without a staging ring.
 */
void ofl_step_away(struct ofl_space *space);
void ofl_step_back(struct ofl_space *space);

/* Waits until the queued uploads no longer need host memory, and orders kernels after them. */
void ofl_send_off(struct ofl_space *space);

/* Waits until the queued downloads that meet the range are in host memory. */
void ofl_await_arrival(struct ofl_space *space, struct ofl_range range);

/* Stages one piece for any thread's staging ring.  False if none is waiting.  Any thread may call
 * it.
 */
bool ofl_help_staging(void);

/* Pins the first staging ring's buffers now, rather than at the first large transfer. */
void ofl_open_staging_ring(const struct ofl_device *device);

#endif
