/* Handles and constants, in the binary interface of the MPI that a call is made to. */
#ifndef OFL_MPI_HANDLES_H
#define OFL_MPI_HANDLES_H

#include <stdbool.h>
#include <string.h>

#include "offload_mpi_abi.h"

#define OFL_MPI(mpi, name) offload_mpi_constant((mpi)->abi, OFFLOAD_MPI_##name)

/* The handle at that index of an array of them. */
static inline void *ofl_mpi_handle_at(const struct offload_mpi_queries *mpi, const void *array,
                                      size_t index)
{
    size_t bytes = OFL_MPI(mpi, HANDLE_BYTES);
    uintptr_t handle = 0;
    memcpy(&handle, (const char *)array + index * bytes, bytes);
    return (void *)handle;
}

/* The handle's Fortran number.  `c2f` is null where a handle is that number. */
static inline int64_t ofl_mpi_number(int (*c2f)(void *), void *handle)
{
    return c2f ? c2f(handle) : (int64_t)(uintptr_t)handle;
}

static inline bool ofl_is_null_datatype(const struct offload_mpi_queries *mpi, void *type)
{
    return ofl_mpi_number(mpi->Type_c2f, type) == OFL_MPI(mpi, DATATYPE_NULL);
}

#endif
