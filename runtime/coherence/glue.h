/* Host code that only copies, swaps and fills, done on the device where the data is. */
#ifndef OFL_GLUE_H
#define OFL_GLUE_H

#include "coherence/coherence.h"

enum ofl_assignment_kind {
    OFL_ASSIGN,
    OFL_SWAP, /* the source also gets what the target held */
    OFL_MOVE  /* of one run, which may overlap its source */
};

/* The runs of `to`, an exact write, get those that start at `from`; or if that is 0, the byte. */
struct ofl_assignment {
    struct ofl_footprint to;
    uintptr_t from;
    int byte;
    enum ofl_assignment_kind kind;
};

/* Does them all on the device, if they do not overlap and that saves a transfer.  Otherwise returns
 * false, and the host must.  The caller has entered the space. */
bool ofl_assign_on_device(struct ofl_space *space, const struct ofl_assignment *assignments,
                          size_t count);

#endif
