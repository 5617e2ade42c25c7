/* Follows a program's pointer flows through host memory. */
#ifndef OFL_FOLLOW_H
#define OFL_FOLLOW_H

#include "plan/closure.h"

enum ofl_root_kind {
    OFL_ROOT_POINTER, /* `node` holds `pointer` + multiples of `stride`, in the allocation `range`
                       */
    OFL_ROOT_TABLE, /* `node` holds the pointers at `pointer` + multiples of `stride` in `range` */
    OFL_ROOT_GLOBAL /* a called function touches `range`, with the footprint flags in `node` */
};

/* Where following starts.  It has no padding, so that roots compare as bytes. */
struct ofl_root {
    struct ofl_range range;
    uintptr_t pointer, stride;
    int32_t node;
    uint16_t kind, allocation_flags;
};

typedef OFL_ARRAY(struct ofl_root) ofl_roots;

/* The caller frees the items. */
ofl_roots ofl_find_roots(const struct ofl_frame *frame, const struct ofl_program *program);

/* Returns whether the space will notice every change that would alter the closure.  If it meets
 * more than `most_steps` pointers it gives up, and leaves only their number in the closure.  If it
 * runs out of memory, the closure is the whole address space. */
bool ofl_follow(struct ofl_space *space, const struct ofl_program *program, const ofl_roots *roots,
                size_t most_steps, struct ofl_closure *closure);

#endif
