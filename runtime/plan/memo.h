/* What was found for a summary when its expressions last had the same values.  The frames are
 * evaluated for all iterations, and have a space. */
#ifndef OFL_MEMO_H
#define OFL_MEMO_H

#include "coherence/footprint.h"
#include "plan/frame.h"

/* Empty when zeroed, and whenever the memo has gone to other values. */
struct ofl_memo_ticket {
    struct ofl_memo *memo;
    uint64_t serial;
};

/* It is empty unless this thread has met these values lately.  `owner` stands for the summary, and
 * is never freed. */
struct ofl_memo_ticket ofl_find_memo(const void *owner, const struct ofl_frame *frame);

/* Whether the values alone show that the checks hold. */
bool ofl_recall_checks(struct ofl_memo_ticket ticket, const struct ofl_frame *frame,
                       struct offload_checks checks);

/* Null unless they have been kept, and the device is still ready for them.  It fills in the kernel
 * arguments that bound accesses. */
const ofl_footprints *ofl_recall_footprints(struct ofl_memo_ticket ticket,
                                            const struct ofl_frame *frame, uint64_t *kernel_args);

/* The device has acquired and committed the footprints. */
void ofl_keep_footprints(struct ofl_memo_ticket ticket, const struct ofl_frame *frame,
                         const ofl_footprints *footprints);

#endif
