/* How bytes pass between host memory, their twin and a staging buffer.  A piece's value is its
 * state, as coherence.c defines it. */
#ifndef OFL_TWIN_H
#define OFL_TWIN_H

#include "coherence/transfer.h"

/* Before the upload of bytes that have one.  False, with ofl_device_error set, if it cannot. */
bool ofl_make_twin(struct ofl_space *space, struct ofl_range range);

ofl_stager ofl_stage_upload, ofl_stage_download;

/* Gives the memory of a dead range's twin back to the system. */
void ofl_drop_twin(struct ofl_space *space, struct ofl_range range);

#endif
