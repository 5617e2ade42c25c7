/* What a call to MPI reads and writes on this rank. */
#ifndef OFL_MESSAGES_H
#define OFL_MESSAGES_H

#include "plan/datatypes.h"

/* Adds the footprints of a call that has buffers.  Returns false if it may touch anything.
 * The caller has not entered its space. */
bool ofl_add_message_footprints(const struct offload_mpi_call *call, const uint64_t *arguments,
                                ofl_footprints *footprints);

#endif
