/* Keeps a long run on the GPU from holding the program's signal handlers off. */
#ifndef OFL_SLICES_H
#define OFL_SLICES_H

#include "exec/gpu.h"

/* As ofl_gpu_iterate, but a handler may run meanwhile, and finds the iterations up to some point
 * done. */
uint64_t ofl_gpu_iterate_in_slices(struct ofl_gpu_share *share, uint64_t first, uint64_t last);

#endif
