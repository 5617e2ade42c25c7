/* The names here take in the Fortran bindings and the forms with large counts. */
#include "entry/mpi_imports.h"

#include <stddef.h>

#include "base/imports.h"

static enum ofl_import import_of(const struct dl_phdr_info *object, const char *const *names)
{
    static const char *const trusted[] = {"libmpi", "mca_", "liboffload", NULL};
    return ofl_object_is_named(object, trusted) ? OFL_NOT_IMPORTED : ofl_import_of(object, names);
}

/* Every file with guards for MPI refers to this query. */
static bool imports_mpi(const struct dl_phdr_info *object)
{
    return import_of(object, (const char *const[]){"PMPI_Type_size_x", NULL});
}

static bool is_linked_statically(void)
{
    static atomic_ullong memo;
    return !ofl_any_object(imports_mpi, &memo);
}

static bool makes_windows(const struct dl_phdr_info *object)
{
    return import_of(object, (const char *const[]){"MPI_Win_create", "MPI_Win_attach",
                                                   "MPI_Win_allocate", NULL});
}

bool ofl_any_code_makes_windows(const struct offload_mpi_queries *mpi)
{
    static atomic_ullong memo;
    bool has_functions =
        mpi->Win_create || mpi->Win_create_dynamic || mpi->Win_allocate || mpi->Win_allocate_shared;
    return (has_functions && is_linked_statically()) || ofl_any_object(makes_windows, &memo);
}

static bool frees_requests_unseen(const struct dl_phdr_info *object)
{
    return import_of(object, (const char *const[]){"MPI_Request_free", NULL}) ==
           OFL_IMPORTED_STRONGLY;
}

bool ofl_other_code_frees_requests(void)
{
    static atomic_ullong memo;
    return is_linked_statically() || ofl_any_object(frees_requests_unseen, &memo);
}
