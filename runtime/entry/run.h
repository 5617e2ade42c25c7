/* Takes a region through its checks, its run and its results. */
#ifndef OFL_ENTRY_RUN_H
#define OFL_ENTRY_RUN_H

#include "exec/run.h"

/* Returns false if the caller must run the loop as written. */
bool ofl_run_region(struct offload_region *region, uint64_t *kernel_args);
void ofl_count_host_run(struct offload_region *region, uint64_t iterations);

#endif
