// Guards for calls to MPI and to the global-array library.
#ifndef OFFLOAD_MPI_H
#define OFFLOAD_MPI_H

#include "support/support.h"

namespace offload {

// Returns false unless the callee is_message_passing.
bool guard_mpi_call(gcall *call);

} // namespace offload

#endif
