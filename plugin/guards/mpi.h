// Guards for calls to MPI and to the global-array library.
#ifndef OFFLOAD_MPI_H
#define OFFLOAD_MPI_H

#include "support/support.h"

namespace offload {

// Has the parser tell which MPI's header the file includes.
void register_mpi(const char *plugin);

// Whether guard_mpi_call does all that a call to the function needs.
bool is_message_passing(tree function);

// Returns false unless the callee is such a function.
bool guard_mpi_call(gcall *call);

} // namespace offload

#endif
