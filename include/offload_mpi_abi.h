/* The part of the compiler-runtime interface that guards calls to MPI.  Programs do not use it.
 *
 * The runtime is not linked with MPI.  A file that calls MPI hands it the functions with which to
 * ask about datatypes, communicators and requests.  Two binary interfaces are known; calls to an
 * MPI with any other count as calls to unknown code.
 */
#ifndef OFFLOAD_MPI_ABI_H
#define OFFLOAD_MPI_ABI_H

#include <stdint.h>

/* The second is shared by the libraries that derive from MPICH. */
enum offload_mpi_abi { OFFLOAD_OPEN_MPI, OFFLOAD_MPICH };

/* The name after PMPI_, which libraries have it, the result, the parameters.
 *
 * Open MPI's handles are pointers.  MPICH's are ints, and are held here in the low half of a
 * pointer, which is passed in the same register.  A query that the library lacks is null.
 * The last four are never called: they tell whether a static MPI was linked with windows. */
#define OFFLOAD_MPI_QUERIES(QUERY)                                                                 \
    QUERY(Type_c2f, OPEN_MPI, int, void *)                                                         \
    QUERY(Type_size_x, ALL, int, void *, long long *)                                              \
    QUERY(Type_get_extent, ALL, int, void *, int64_t *, int64_t *)                                 \
    QUERY(Type_get_true_extent, ALL, int, void *, int64_t *, int64_t *)                            \
    QUERY(Type_get_envelope, ALL, int, void *, int *, int *, int *, int *)                         \
    QUERY(Type_get_envelope_c, IF_LINKED, int, void *, int64_t *, int64_t *, int64_t *, int64_t *, \
          int *)                                                                                   \
    QUERY(Type_get_contents, ALL, int, void *, int, int, int, int *, int64_t *, void *)            \
    QUERY(Type_free, ALL, int, void *)                                                             \
    QUERY(Comm_c2f, OPEN_MPI, int, void *)                                                         \
    QUERY(Comm_rank, ALL, int, void *, int *)                                                      \
    QUERY(Comm_size, ALL, int, void *, int *)                                                      \
    QUERY(Comm_test_inter, ALL, int, void *, int *)                                                \
    QUERY(Topo_test, ALL, int, void *, int *)                                                      \
    QUERY(Cartdim_get, ALL, int, void *, int *)                                                    \
    QUERY(Graph_neighbors_count, ALL, int, void *, int, int *)                                     \
    QUERY(Dist_graph_neighbors_count, ALL, int, void *, int *, int *, int *)                       \
    QUERY(Op_c2f, OPEN_MPI, int, void *)                                                           \
    QUERY(Request_c2f, OPEN_MPI, int, void *)                                                      \
    QUERY(Request_f2c, OPEN_MPI, void *, int)                                                      \
    QUERY(Win_f2c, OPEN_MPI, void *, int)                                                          \
    QUERY(Win_create, IF_LINKED, int, void)                                                        \
    QUERY(Win_create_dynamic, IF_LINKED, int, void)                                                \
    QUERY(Win_allocate, IF_LINKED, int, void)                                                      \
    QUERY(Win_allocate_shared, IF_LINKED, int, void)

struct offload_mpi_queries {
    int64_t abi;
#define OFFLOAD_MPI_MEMBER(name, libraries, result, ...) result (*name)(__VA_ARGS__);
    OFFLOAD_MPI_QUERIES(OFFLOAD_MPI_MEMBER)
#undef OFFLOAD_MPI_MEMBER
};

/* The name after MPI_, and the values in Open MPI and in MPICH.  A handle is given by its Fortran
 * number.  A test compares them with each <mpi.h>.
 *
 * REQUEST_DONE is shared by the operations that were complete when they began.  MPICH has several
 * such handles, which are treated like any other.  NO_OP is the last predefined operation. */
#define OFFLOAD_MPI_CONSTANTS(CONSTANT)     \
    CONSTANT(HANDLE_BYTES, 8, 4)            \
    CONSTANT(STATUS_BYTES, 24, 20)          \
    CONSTANT(PROC_NULL, -2, -1)             \
    CONSTANT(IN_PLACE, 1, -1)               \
    CONSTANT(ORDER_C, 0, 56)                \
    CONSTANT(CART, 1, 2)                    \
    CONSTANT(GRAPH, 2, 1)                   \
    CONSTANT(DIST_GRAPH, 3, 3)              \
    CONSTANT(DATATYPE_NULL, 0, 0x0c000000)  \
    CONSTANT(COMM_NULL, 2, 0x04000000)      \
    CONSTANT(REQUEST_NULL, 0, 0x2c000000)   \
    CONSTANT(REQUEST_DONE, 1, -1)           \
    CONSTANT(NO_OP, 14, 0x5800000e)         \
    CONSTANT(COMBINER_NAMED, 0, 1)          \
    CONSTANT(COMBINER_DUP, 1, 2)            \
    CONSTANT(COMBINER_CONTIGUOUS, 2, 3)     \
    CONSTANT(COMBINER_VECTOR, 3, 4)         \
    CONSTANT(COMBINER_HVECTOR, 5, 6)        \
    CONSTANT(COMBINER_INDEXED, 6, 7)        \
    CONSTANT(COMBINER_HINDEXED, 8, 9)       \
    CONSTANT(COMBINER_INDEXED_BLOCK, 9, 10) \
    CONSTANT(COMBINER_STRUCT, 11, 12)       \
    CONSTANT(COMBINER_SUBARRAY, 12, 13)     \
    CONSTANT(COMBINER_RESIZED, 17, 18)      \
    CONSTANT(COMBINER_HINDEXED_BLOCK, 18, 19)

#define OFFLOAD_MPI_NAME(name, ...) OFFLOAD_MPI_##name,
enum offload_mpi_name { OFFLOAD_MPI_CONSTANTS(OFFLOAD_MPI_NAME) OFFLOAD_MPI_NAMES };
#undef OFFLOAD_MPI_NAME

static inline int offload_mpi_constant(int64_t abi, int name)
{
#define OFFLOAD_MPI_VALUES(name, ...) {__VA_ARGS__},
    static const int values[][2] = {OFFLOAD_MPI_CONSTANTS(OFFLOAD_MPI_VALUES)};
#undef OFFLOAD_MPI_VALUES
    return values[name][abi];
}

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
    OFFLOAD_MPI_REQUEST_GET_STATUS,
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

/* The call is about to be made.  Both are null for a call to MPI that counts as unknown code. */
void offload_v2_mpi_call(const struct offload_mpi_call *call, const uint64_t *arguments);
/* The call has returned `result`.  It may have ended requests, if it is of such a kind, and
 * otherwise it has made `request` if the result is 0. */
void offload_v2_mpi_request(const struct offload_mpi_call *call, const uint64_t *arguments,
                            int result, const void *request);

#endif
#endif
