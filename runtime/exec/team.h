/* The CPU threads that work on one run, each with kernel arguments of its own and copies of the
 * small arrays that iterations update. */
#ifndef OFL_TEAM_H
#define OFL_TEAM_H

#include "exec/run.h"

struct ofl_team {
    const struct offload_region *region;
    const char *site;
    struct ofl_run *run;
    int size;
    bool prints; /* then signals wait for the end, or a jump would lose the collected output */
    struct ofl_range *copied; /* for each array reduction; empty if it is updated in place */
    uint64_t *kernel_args;    /* as they were when the thread team was formed */
    uint64_t **own_args;      /* for each member; null until it first works */
    double signalled_at;      /* when member 0 found a handler waiting, or 0 */
};

/* With `apart`, someone else updates the original arrays meanwhile, so even one member gets copies.
 * After this, members do not look at the run. */
void ofl_form_team(struct ofl_team *team, struct ofl_run *run, int size, bool apart);

/* Runs iterations [first, last) on the calling thread, and leaves their partial results.  A signal
 * handler may run meanwhile, so the caller holds no lock but the space's. */
void ofl_team_iterate(struct ofl_team *team, int member, uint64_t first, uint64_t last,
                      uint64_t *partial);

/* Combines the copies into the original arrays, which must be current on the host. */
void ofl_disband_team(struct ofl_team *team);

/* The bytes of stack that the run's iterations may need. */
size_t ofl_stack_for(const struct ofl_run *run);

#endif
