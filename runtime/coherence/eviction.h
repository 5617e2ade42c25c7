/* Makes room on the device by evicting what was used least recently. */
#ifndef OFL_EVICTION_H
#define OFL_EVICTION_H

#include "coherence/coherence.h"

/* The device memory that the footprints need, in whole granules. */
size_t ofl_bytes_to_hold(const struct ofl_space *space, const ofl_footprints *footprints);

/* Puts memory behind all the footprints at once, and counts that as using it.  What it evicts is
 * written back first.  False, with ofl_device_error set, if they cannot fit. */
bool ofl_make_room(struct ofl_space *space, const ofl_footprints *footprints);

/* Does as much of that as it can while the footprints of the last ofl_make_room stay. */
void ofl_make_room_ahead(struct ofl_space *space, const ofl_footprints *footprints);

#endif
