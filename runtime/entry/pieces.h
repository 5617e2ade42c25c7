/* Runs a loop that was split into pieces, or that the host resumes. */
#ifndef OFL_PIECES_H
#define OFL_PIECES_H

#include "exec/run.h"

/* Fills the kernel arguments that a region and its pieces take from the runtime. */
void ofl_supply(const struct offload_region *region, uint64_t *kernel_args, uint64_t limit,
                const uintptr_t *temporaries);

/* False if nothing has changed. */
bool ofl_run_pieces(struct offload_region *region, uint64_t *kernel_args, int *program_errno);

#endif
