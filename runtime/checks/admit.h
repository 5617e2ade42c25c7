/* Whether a run's iterations may go out of order, by the checks of its launch. */
#ifndef OFL_ADMIT_H
#define OFL_ADMIT_H

#include "exec/run.h"

enum ofl_admission {
    OFL_REFUSED,
    OFL_ADMITTED,
    OFL_TO_INSPECT,     /* only the unproved accesses */
    OFL_TO_INSPECT_ALL, /* that are tracked, since a hope has failed */
    OFL_TO_SPECULATE
};

/* It tells the user of a refusal, unless the compiler found the loop. */
enum ofl_admission ofl_admit(struct ofl_run *run);

/* Takes the first version whose checks hold. */
void ofl_choose_version(struct ofl_run *run, bool shares_no_updates);

#endif
