/* The calls that all ranks make together. */
#include <dlfcn.h>

#include "ga/ghosts.h"
#include "ga/requests.h"

enum call { SYNC, CREATE, DESTROY, UPDATE_GHOSTS, FINALIZE };

/* What a rank brings to a collective call.  Taking the greatest of each number, and of its
 * complement, over all ranks tells whether they agree. */
struct ballot {
    int64_t failed_rank; /* plus 1 */
    int64_t call, handle;
    int64_t digest; /* of the shape */
};

static offload_ga last_handle;
static int finalizer; /* an attribute of MPI_COMM_SELF, which MPI_Finalize begins by deleting */

static int64_t digest_of(const struct ofl_shape *shape)
{
    const unsigned char *bytes = (const unsigned char *)shape;
    uint64_t digest = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t k = 0; k < sizeof *shape; k++)
        digest = (digest ^ bytes[k]) * 0x100000001b3;
    return (int64_t)digest;
}

/* A sync, which succeeds if every rank has come with a good status and the same ballot. */
static int agree(int status, struct ballot mine)
{
    mine.failed_rank = status == OFFLOAD_GA_OK ? 0 : ofl_ga_world.rank + 1;
    struct ballot most[2] = {mine, {0, ~mine.call, ~mine.handle, ~mine.digest}};
    ofl_complete_all();
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, most, 2 * sizeof mine / sizeof mine.call, MPI_INT64_T, MPI_MAX,
                   ofl_ga_world.comm, &request);
    ofl_ga_await(1, &request);
    if (status != OFFLOAD_GA_OK)
        return status;
    if (most[0].failed_rank)
        return ofl_ga_fail(OFFLOAD_GA_MISMATCH, "the call failed on rank %d",
                           (int)most[0].failed_rank - 1);
    const char *difference = most[0].call != ~most[1].call       ? "are in different calls"
                             : most[0].handle != ~most[1].handle ? "name different arrays"
                             : most[0].digest != ~most[1].digest
                                 ? "give different types, dimensions or layouts"
                                 : NULL;
    return difference ? ofl_ga_fail(OFFLOAD_GA_MISMATCH, "the ranks %s", difference)
                      : OFFLOAD_GA_OK;
}

static int agree_on_array(const char *function, enum call call, offload_ga handle,
                          struct ofl_array **array)
{
    OFL_GA_TRY(ofl_ga_begin(function));
    return agree(ofl_begin_with(function, handle, array),
                 (struct ballot){.call = call, .handle = handle});
}

static int check_mpi(MPI_Comm comm)
{
    int started, ended, level, between_groups = false;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return ofl_ga_fail(OFFLOAD_GA_BAD_STATE, "MPI is not running: call MPI_Init_thread first");
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE)
        return ofl_ga_fail(OFFLOAD_GA_BAD_STATE,
                           "start MPI with MPI_Init_thread and MPI_THREAD_MULTIPLE");
    if (comm != MPI_COMM_NULL)
        MPI_Comm_test_inter(comm, &between_groups);
    if (comm == MPI_COMM_NULL || between_groups)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "'comm' must be an intracommunicator");
    return OFFLOAD_GA_OK;
}

static void discard(struct ofl_array *array)
{
    if (array->exchange)
        ofl_free_exchange(array->exchange);
    ofl_remove_array(array);
}

static int finalize(void)
{
    OFL_GA_TRY(agree(OFFLOAD_GA_OK, (struct ballot){.call = FINALIZE}));
    if (ofl_ga_world.size > 1)
        ofl_stop_service();
    while (ofl_any_array())
        discard(ofl_any_array());
    MPI_Comm_free(&ofl_ga_world.comm);
    ofl_ga_world.owner = NULL;
    return OFFLOAD_GA_OK;
}

/* The service thread must not outlive MPI.  It serves until every rank has come this far. */
static int finalize_with_mpi(MPI_Comm self, int key, void *value, void *state)
{
    (void)self, (void)key, (void)value, (void)state;
    ofl_ga_function = "MPI_Finalize";
    while (ofl_ga_world.owner)
        finalize();
    return MPI_SUCCESS;
}

#ifdef MPICH
/* MPICH is no longer safe for threads by the time that it calls that.  So its profiling interface
 * is used to come first.  A tool that does the same still gets its turn. */
__attribute__((visibility("default"), weak)) int MPI_Finalize(void)
{
    int (*next)(void);
    finalize_with_mpi(MPI_COMM_SELF, finalizer, NULL, NULL);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Finalize");
    return next ? next() : PMPI_Finalize();
}
#endif

int offload_ga_init(MPI_Comm comm)
{
    ofl_ga_function = __func__;
    if (ofl_ga_world.owner)
        return ofl_ga_fail(OFFLOAD_GA_BAD_STATE, "the library is initialised already");
    OFL_GA_TRY(check_mpi(comm));
    MPI_Comm_dup(comm, &ofl_ga_world.comm);
    MPI_Comm_set_errhandler(ofl_ga_world.comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(ofl_ga_world.comm, &ofl_ga_world.rank);
    MPI_Comm_size(ofl_ga_world.comm, &ofl_ga_world.size);
    ofl_ga_world.owner = offload_v2_thread();
    /* The ranks may have had different numbers of arrays with an earlier communicator. */
    MPI_Allreduce(MPI_IN_PLACE, &last_handle, 1, MPI_INT, MPI_MAX, ofl_ga_world.comm);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalize_with_mpi, &finalizer, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalizer, NULL);
    if (ofl_ga_world.size > 1)
        ofl_start_service();
    return OFFLOAD_GA_OK;
}

int offload_ga_finalize(void)
{
    OFL_GA_TRY(ofl_ga_begin(__func__));
    OFL_GA_TRY(finalize());
    MPI_Comm_delete_attr(MPI_COMM_SELF, finalizer);
    MPI_Comm_free_keyval(&finalizer);
    return OFFLOAD_GA_OK;
}

int offload_ga_create(offload_ga *handle, enum offload_ga_type type, int ndim, const int64_t dims[],
                      const struct offload_ga_layout *layout)
{
    OFL_GA_TRY(ofl_ga_begin(__func__));
    struct ofl_shape shape = {0};
    struct ofl_array *array = NULL;
    int status = ofl_ga_output(handle, sizeof *handle, "array");
    if (status == OFFLOAD_GA_OK)
        status = ofl_make_shape(&shape, type, ndim, dims, layout);
    /* It must be in the table before any rank can return and send an order for it. */
    if (status == OFFLOAD_GA_OK)
        status = ofl_add_array(last_handle + 1, &shape, &array);
    status = agree(status, (struct ballot){.call = CREATE, .digest = digest_of(&shape)});
    if (status == OFFLOAD_GA_OK)
        *handle = ++last_handle;
    else if (array)
        discard(array);
    return status;
}

int offload_ga_destroy(offload_ga handle)
{
    struct ofl_array *array;
    OFL_GA_TRY(agree_on_array(__func__, DESTROY, handle, &array));
    discard(array);
    return OFFLOAD_GA_OK;
}

int offload_ga_sync(void)
{
    OFL_GA_TRY(ofl_ga_begin(__func__));
    return agree(OFFLOAD_GA_OK, (struct ballot){.call = SYNC});
}

int offload_ga_update_ghosts(offload_ga handle)
{
    struct ofl_array *array;
    OFL_GA_TRY(agree_on_array(__func__, UPDATE_GHOSTS, handle, &array));
    if (!array->exchange)
        array->exchange = ofl_plan_exchange(array);
    ofl_exchange_ghosts(array->exchange);
    return OFFLOAD_GA_OK;
}
