/* What code without guards may do with MPI.  An MPI that is linked in statically leaves no imports
 * to tell by, so then any code may call what was linked. */
#ifndef OFL_MPI_IMPORTS_H
#define OFL_MPI_IMPORTS_H

#include <stdbool.h>

#include "offload_mpi_abi.h"

/* Whether any loaded object, other than MPI's own, can expose memory in a window. */
bool ofl_any_code_makes_windows(const struct offload_mpi_queries *mpi);

/* Whether code without guards can free a request. */
bool ofl_other_code_frees_requests(void);

#endif
