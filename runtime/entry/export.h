/* Makes the public and compiler interfaces, and nothing else, visible outside the library. */
#ifndef OFL_EXPORT_H
#define OFL_EXPORT_H

#define OFFLOAD_LINKED
#pragma GCC visibility push(default)
#include "entry/sharing.h"
#include "offload.h"
#include "offload_guard_abi.h"
#include "offload_mpi_abi.h"
#include "offload_openmp_abi.h"

/* What the plugin calls in place of offload_lend and offload_reclaim. */
__typeof__(offload_lend) offload_v2_lend;
void offload_v2_reclaim(void);
#pragma GCC visibility pop

#endif
