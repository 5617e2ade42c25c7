/* A frame: a summary's expressions, evaluated for given kernel arguments and a range of iterations.
 */
#ifndef OFL_FRAME_H
#define OFL_FRAME_H

#include "coherence/space.h"
#include "plan/interval.h"

struct ofl_frame {
    const struct offload_summary *summary;
    const uint64_t *kernel_args;
    struct ofl_space *space;     /* entered; null if the thread has nothing on the device */
    struct ofl_interval *values; /* one for each expression; the frame's maker owns them */
    struct ofl_closure *closure; /* found on demand; closure.c owns it */
    bool has_former_summary;
};

/* Evaluates for all of the outer loop's iterations.  Loads read current data. */
void ofl_evaluate(struct ofl_frame *frame);

/* Evaluates again, for iterations [first, last) only. */
void ofl_narrow(struct ofl_frame *frame, uint64_t first, uint64_t last);

static inline struct ofl_interval ofl_value(const struct ofl_frame *frame, int32_t expression)
{
    return expression == OFFLOAD_NONE ? ofl_point(0) : frame->values[expression];
}

#endif
