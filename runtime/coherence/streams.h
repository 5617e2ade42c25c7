/* What a use of one of the C library's streams touches.  A null stream stands for all of them. */
#ifndef OFL_STREAMS_H
#define OFL_STREAMS_H

#include <stdio.h>

#include "coherence/space.h"

/* True only if the use needs no action.  The owner may ask without entering its space. */
bool ofl_stream_is_clear(struct ofl_space *space, FILE *stream);

/* Makes the host ready for the use.  The caller has entered the space. */
void ofl_acquire_stream(struct ofl_space *space, FILE *stream);

#endif
