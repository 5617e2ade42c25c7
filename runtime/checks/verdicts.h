/* The verdicts of an inspector, which hold until what it read changes. */
#ifndef OFL_VERDICTS_H
#define OFL_VERDICTS_H

#include "exec/tags.h"

/* All that a verdict depends on, but for the contents of `inputs`. */
struct ofl_question {
    OFL_ARRAY(uint64_t) words;
    ofl_ranges inputs;
};

/* For an inspector's run whose kernel arguments are filled. */
struct ofl_question ofl_pose_question(struct ofl_run *inspection, const struct ofl_tags *tags);
void ofl_drop_question(struct ofl_question *question);

bool ofl_recall_verdict(struct ofl_run *inspection, const struct ofl_question *question,
                        unsigned *verdict);

/* Just after the inspector has run on that side.  It takes the question. */
void ofl_keep_verdict(struct ofl_run *inspection, struct ofl_question *question,
                      enum offload_device side, unsigned verdict);

#endif
