/* Takes a region through its checks, its run and its results. */
#ifndef OFL_ENTRY_RUN_H
#define OFL_ENTRY_RUN_H

#include "exec/run.h"

/* Returns false if the caller must run the loop as written. */
bool ofl_run_region(struct offload_region *region, uint64_t *kernel_args, int *program_errno);
void ofl_count_host_run(struct offload_region *region, uint64_t iterations);

/* Whether it calls what has no device code, or has been refused a long run. */
bool ofl_would_run_in_order(struct offload_region *region);

/* The runs that were made while an OpenMP team waited. */
extern uint64_t ofl_runs_for_teams;

struct ofl_ending {
    bool is_done;  /* else nothing has changed */
    uint64_t stop; /* an iteration that has stopped, or UINT64_MAX */
    bool is_first; /* no earlier one would have */
    uint64_t gpu_iterations;
};

/* For a loop that was not split, or a piece of one that was. */
struct ofl_ending ofl_run_one(struct offload_region *region, uint64_t *kernel_args,
                              int *program_errno, bool is_whole);

#endif
