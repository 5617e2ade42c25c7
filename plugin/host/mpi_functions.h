// The functions of MPI and of the global-array library.
#ifndef OFFLOAD_MPI_FUNCTIONS_H
#define OFFLOAD_MPI_FUNCTIONS_H

#include "offload_mpi_abi.h"
#include "support/support.h"

namespace offload {

struct MpiFunction {
    offload_mpi_kind kind;
    string parameters; // mpi.def explains the letters
};

// Has the parser tell which MPI's header the file includes.
void register_mpi(const char *plugin);
offload_mpi_abi mpi_abi();

// Null unless it is in mpi.def, and declared as a real MPI declares it.
const MpiFunction *find_mpi_function(tree function);

// Whether it is of the global-array library, which makes its own calls to the runtime.
bool guards_itself(tree function);

// Whether it is either of those.
bool is_message_passing(tree function);

} // namespace offload

#endif
