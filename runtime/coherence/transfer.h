/* Moves bytes between the host and a space's mirror, through pinned buffers. */
#ifndef OFL_TRANSFER_H
#define OFL_TRANSFER_H

#include "base/report.h"
#include "coherence/space.h"

typedef OFL_ARRAY(struct ofl_span) ofl_spans;

/* Copies one piece of a span between host memory and a pinned buffer.  Any thread may call it.
 * A piece never crosses a multiple of OFL_SLICE. */
typedef void ofl_stager(struct ofl_space *space, struct ofl_span piece, char *buffer);

/* Moves the spans, in order with the space's kernels.  When it returns, host memory is no longer
 * needed, or has its data.  But if the space holds a staging ring, an upload lasts until
 * ofl_send_off.
 */
void ofl_transfer(struct ofl_space *space, enum ofl_direction direction, const ofl_spans *spans,
                  ofl_stager *stage);

/* The same for a download, except that while the space holds a staging ring the data may still be
 * on its way.  Later transfers of the same bytes wait for it. */
void ofl_start_download(struct ofl_space *space, const ofl_spans *spans, ofl_stager *stage);

/* Runs lie in a packed buffer on multiples of 8, so that the mover can move words. */
static inline size_t ofl_packed_size(size_t run)
{
    return (run + 7) & ~(size_t)7;
}

bool ofl_open_lane(const struct ofl_device *device, struct ofl_lane *lane);

/* Returns the number of the lane's other buffer, once its last copy has ended. */
int ofl_take_turn(const struct ofl_device *device, struct ofl_lane *lane);

#endif
