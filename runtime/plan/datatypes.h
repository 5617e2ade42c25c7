/* The bytes that an MPI datatype covers. */
#ifndef OFL_DATATYPES_H
#define OFL_DATATYPES_H

#include "coherence/coherence.h"
#include "plan/mpi_handles.h"

/* `count` items of `type`, one extent apart. */
struct ofl_buffer {
    uintptr_t address;
    int64_t count;
    void *type;
};

/* Adds footprints with these flags for the buffer.  They lose OFL_FOOTPRINT_EXACT if they had to be
 * widened. */
void ofl_add_buffer(const struct offload_mpi_queries *mpi, struct ofl_buffer buffer, unsigned flags,
                    ofl_footprints *footprints);

/* 0 for the null datatype. */
int64_t ofl_datatype_extent(const struct offload_mpi_queries *mpi, void *type);

#endif
