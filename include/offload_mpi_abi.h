/* The part of the compiler-runtime interface that guards calls to MPI.  Programs do not use it.
 *
 * The runtime is not linked with MPI.  A file that calls MPI hands it the functions with which to
 * ask about datatypes, communicators and requests.  Handles and constants are Open MPI's; calls to
 * any other MPI count as calls to unknown code.
 */
#ifndef OFFLOAD_MPI_ABI_H
#define OFFLOAD_MPI_ABI_H

#include <stdint.h>

/* The name after PMPI_, the result, the parameters.  A handle is a pointer. */
#define OFFLOAD_MPI_QUERIES(QUERY)                                                  \
    QUERY(Type_c2f, int, void *)                                                    \
    QUERY(Type_size_x, int, void *, long long *)                                    \
    QUERY(Type_get_extent, int, void *, int64_t *, int64_t *)                       \
    QUERY(Type_get_true_extent, int, void *, int64_t *, int64_t *)                  \
    QUERY(Type_get_envelope, int, void *, int *, int *, int *, int *)               \
    QUERY(Type_get_contents, int, void *, int, int, int, int *, int64_t *, void **) \
    QUERY(Type_free, int, void **)                                                  \
    QUERY(Comm_c2f, int, void *)                                                    \
    QUERY(Comm_rank, int, void *, int *)                                            \
    QUERY(Comm_size, int, void *, int *)                                            \
    QUERY(Comm_test_inter, int, void *, int *)                                      \
    QUERY(Topo_test, int, void *, int *)                                            \
    QUERY(Cartdim_get, int, void *, int *)                                          \
    QUERY(Graph_neighbors_count, int, void *, int, int *)                           \
    QUERY(Dist_graph_neighbors_count, int, void *, int *, int *, int *)             \
    QUERY(Op_c2f, int, void *)                                                      \
    QUERY(Request_c2f, int, void *)                                                 \
    QUERY(Request_f2c, void *, int)

struct offload_mpi_queries {
#define OFFLOAD_MPI_MEMBER(name, result, ...) result (*name)(__VA_ARGS__);
    OFFLOAD_MPI_QUERIES(OFFLOAD_MPI_MEMBER)
#undef OFFLOAD_MPI_MEMBER
};

/* Constants of Open MPI's binary interface.  A test compares them with <mpi.h>. */
enum {
    OFFLOAD_MPI_STATUS_BYTES = 24,
    OFFLOAD_MPI_PROC_NULL = -2,
    OFFLOAD_MPI_IN_PLACE = 1,
    OFFLOAD_MPI_ORDER_C = 0,
    OFFLOAD_MPI_CART = 1,
    OFFLOAD_MPI_GRAPH = 2,
    OFFLOAD_MPI_DIST_GRAPH = 3,

    /* Handles, as the c2f functions number them. */
    OFFLOAD_MPI_DATATYPE_NULL = 0,
    OFFLOAD_MPI_COMM_NULL = 2,
    OFFLOAD_MPI_REQUEST_NULL = 0,
    OFFLOAD_MPI_REQUEST_DONE = 1, /* shared by operations that were complete when they began */
    OFFLOAD_MPI_LAST_PREDEFINED_OP = 14,

    OFFLOAD_MPI_COMBINER_NAMED = 0,
    OFFLOAD_MPI_COMBINER_DUP = 1,
    OFFLOAD_MPI_COMBINER_CONTIGUOUS = 2,
    OFFLOAD_MPI_COMBINER_VECTOR = 3,
    OFFLOAD_MPI_COMBINER_HVECTOR = 5,
    OFFLOAD_MPI_COMBINER_INDEXED = 6,
    OFFLOAD_MPI_COMBINER_HINDEXED = 8,
    OFFLOAD_MPI_COMBINER_INDEXED_BLOCK = 9,
    OFFLOAD_MPI_COMBINER_STRUCT = 11,
    OFFLOAD_MPI_COMBINER_SUBARRAY = 12,
    OFFLOAD_MPI_COMBINER_RESIZED = 17,
    OFFLOAD_MPI_COMBINER_HINDEXED_BLOCK = 18
};

/* Each is named for a function whose leading arguments the others of its kind share. */
enum offload_mpi_kind {
    OFFLOAD_MPI_LOCAL, /* has no buffer and tells other ranks nothing: the runtime is not asked */
    OFFLOAD_MPI_BARRIER,
    OFFLOAD_MPI_SEND,
    OFFLOAD_MPI_RECV,
    OFFLOAD_MPI_SENDRECV,
    OFFLOAD_MPI_SENDRECV_REPLACE,
    OFFLOAD_MPI_PACK,
    OFFLOAD_MPI_UNPACK,
    OFFLOAD_MPI_BCAST,
    OFFLOAD_MPI_REDUCE,
    OFFLOAD_MPI_ALLREDUCE,
    OFFLOAD_MPI_EXSCAN,
    OFFLOAD_MPI_REDUCE_SCATTER,
    OFFLOAD_MPI_REDUCE_SCATTER_BLOCK,
    OFFLOAD_MPI_GATHER,
    OFFLOAD_MPI_GATHERV,
    OFFLOAD_MPI_SCATTER,
    OFFLOAD_MPI_SCATTERV,
    OFFLOAD_MPI_ALLGATHER,
    OFFLOAD_MPI_ALLGATHERV,
    OFFLOAD_MPI_ALLTOALL,
    OFFLOAD_MPI_ALLTOALLV,
    OFFLOAD_MPI_ALLTOALLW,
    OFFLOAD_MPI_NEIGHBOR_ALLGATHER,
    OFFLOAD_MPI_NEIGHBOR_ALLGATHERV,
    OFFLOAD_MPI_NEIGHBOR_ALLTOALL,
    OFFLOAD_MPI_NEIGHBOR_ALLTOALLV,
    OFFLOAD_MPI_NEIGHBOR_ALLTOALLW,
    OFFLOAD_MPI_START,
    OFFLOAD_MPI_STARTALL,
    /* The runtime hears of these even when nothing is resident. */
    OFFLOAD_MPI_WAIT,
    OFFLOAD_MPI_WAITALL,
    OFFLOAD_MPI_REQUEST_FREE,
    OFFLOAD_MPI_WIN_CREATE
};

static inline int offload_mpi_ends_requests(int kind)
{
    return kind == OFFLOAD_MPI_WAIT || kind == OFFLOAD_MPI_WAITALL ||
           kind == OFFLOAD_MPI_REQUEST_FREE;
}

struct offload_mpi_call {
    const struct offload_mpi_queries *mpi;
    const char *site;
    int32_t kind;
    int32_t persistent; /* it only prepares a request, for MPI_Start */
};

#ifndef __cplusplus

/* The call is about to be made. */
void offload_v2_mpi_call(const struct offload_mpi_call *call, const uint64_t *arguments);
/* The call has returned `result`.  It may have ended requests, if it is of such a kind, and
 * otherwise it has made `request` if the result is 0. */
void offload_v2_mpi_request(const struct offload_mpi_call *call, const uint64_t *arguments,
                            int result, void *const *request);

#endif
#endif
