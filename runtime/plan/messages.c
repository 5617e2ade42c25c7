/* What a call to MPI reads and writes on this rank.  The numbers here are positions of arguments,
 * and the comment on each function gives the parameters. */
#include "plan/messages.h"

#include "coherence/access.h"

enum {
    READS = OFL_FOOTPRINT_READ,
    MAY_WRITE = OFL_FOOTPRINT_READ | OFL_FOOTPRINT_WRITE |
                OFL_FOOTPRINT_POINTERS, /* a message may be short */
    OVERWRITES = OFL_FOOTPRINT_WRITE | OFL_FOOTPRINT_EXACT | OFL_FOOTPRINT_POINTERS
};

struct message {
    const struct offload_mpi_queries *mpi;
    const char *site;
    const uint64_t *arguments;
    ofl_footprints *footprints;
    int rank, size; /* in a collective call's communicator */
};

/* How a buffer's arguments describe its part for each rank. */
enum spread {
    EVEN,    /* buffer, count, type */
    VARYING, /* buffer, counts, displacements in items, type */
    TYPED,   /* buffer, counts, displacements in bytes, types */
    TYPED_64 /* the same, with displacements of type MPI_Aint */
};

static int integer(const struct message *m, int k)
{
    return (int)m->arguments[k];
}

static const void *pointer(const struct message *m, int k)
{
    return (const void *)m->arguments[k];
}

static void *handle(const struct message *m, int k)
{
    return ofl_mpi_handle_at(m->mpi, &m->arguments[k], 0);
}

static bool is_in_place(const struct message *m, int k)
{
    return (int64_t)m->arguments[k] == OFL_MPI(m->mpi, IN_PLACE);
}

static const void *array(const struct message *m, int k, size_t bytes)
{
    if (offload_v2_resident)
        ofl_touch(ofl_range_at(pointer(m, k), bytes), OFL_FOOTPRINT_READ, m->site);
    return pointer(m, k);
}

static void *handle_in_array(const struct message *m, int k, int count, int index)
{
    return ofl_mpi_handle_at(m->mpi, array(m, k, count * OFL_MPI(m->mpi, HANDLE_BYTES)), index);
}

static void add(const struct message *m, int buffer, int64_t count, int type, unsigned flags)
{
    if (!is_in_place(m, buffer))
        ofl_add_buffer(m->mpi, (struct ofl_buffer){m->arguments[buffer], count, handle(m, type)},
                       flags, m->footprints);
}

/* buffer, count, type */
static void add_at(const struct message *m, int first, unsigned flags)
{
    add(m, first, integer(m, first + 1), first + 2, flags);
}

/* buffer, count, type, peer */
static void add_for_peer(const struct message *m, int first, unsigned flags)
{
    if (integer(m, first + 3) != OFL_MPI(m->mpi, PROC_NULL))
        add_at(m, first, flags);
}

static int width_of(enum spread spread)
{
    return spread == EVEN ? 3 : 4;
}

static struct ofl_buffer part_of(const struct message *m, int first, enum spread spread, int parts,
                                 int k)
{
    struct ofl_buffer part = {m->arguments[first], integer(m, first + 1), handle(m, first + 2)};
    if (spread == EVEN) {
        part.address += k * part.count * ofl_datatype_extent(m->mpi, part.type);
        return part;
    }
    part.count = ((const int *)array(m, first + 1, parts * sizeof(int)))[k];
    part.type = spread == VARYING ? handle(m, first + 3) : handle_in_array(m, first + 3, parts, k);
    int64_t offset = spread == TYPED_64
                         ? ((const int64_t *)array(m, first + 2, parts * sizeof(int64_t)))[k]
                         : ((const int *)array(m, first + 2, parts * sizeof(int)))[k];
    part.address += offset * (spread == VARYING ? ofl_datatype_extent(m->mpi, part.type) : 1);
    return part;
}

/* This rank's own part gets `own_flags`, which may be none. */
static void add_parts(const struct message *m, int first, enum spread spread, int parts,
                      unsigned flags, unsigned own_flags)
{
    if (spread == EVEN && own_flags == flags) {
        add(m, first, (int64_t)parts * integer(m, first + 1), first + 2, flags);
        return;
    }
    for (int k = 0; k < parts; k++)
        if (k != m->rank || own_flags)
            ofl_add_buffer(m->mpi, part_of(m, first, spread, parts, k),
                           k == m->rank ? own_flags : flags, m->footprints);
}

/* Returns false for an intercommunicator, whose collective calls follow other rules. */
static bool join(struct message *m, int communicator)
{
    void *comm = handle(m, communicator);
    int between_groups;
    return ofl_mpi_number(m->mpi->Comm_c2f, comm) != OFL_MPI(m->mpi, COMM_NULL) &&
           m->mpi->Comm_test_inter(comm, &between_groups) == 0 && !between_groups &&
           m->mpi->Comm_rank(comm, &m->rank) == 0 && m->mpi->Comm_size(comm, &m->size) == 0;
}

/* send, receive, count or counts, type, op, [root,] comm */
static bool add_reduction(struct message *m, enum offload_mpi_kind kind)
{
    /* The program's own operation is code that may have no guards. */
    if (!join(m, kind == OFFLOAD_MPI_REDUCE ? 6 : 5) ||
        ofl_mpi_number(m->mpi->Op_c2f, handle(m, 4)) > OFL_MPI(m->mpi, NO_OP))
        return false;
    int64_t given = integer(m, 2), taken = given;
    if (kind == OFFLOAD_MPI_REDUCE_SCATTER) {
        const int *counts = array(m, 2, m->size * sizeof(int));
        given = 0;
        for (int k = 0; k < m->size; k++)
            given += counts[k];
        taken = counts[m->rank];
    } else if (kind == OFFLOAD_MPI_REDUCE_SCATTER_BLOCK) {
        given *= m->size;
    } else if (kind == OFFLOAD_MPI_REDUCE && integer(m, 5) != m->rank) {
        taken = 0;
    }
    add(m, 0, given, 3, READS);
    if (is_in_place(m, 0))
        add(m, 1, given, 3, MAY_WRITE);
    else
        add(m, 1, taken, 3, kind == OFFLOAD_MPI_EXSCAN && m->rank == 0 ? MAY_WRITE : OVERWRITES);
    return true;
}

/* send, count, type, receive in parts, [root,] comm */
static bool add_gather(struct message *m, enum spread spread, bool has_root)
{
    int next = 3 + width_of(spread);
    if (!join(m, next + has_root))
        return false;
    add_at(m, 0, READS);
    if (!has_root || integer(m, next) == m->rank)
        add_parts(m, 3, spread, m->size, OVERWRITES, is_in_place(m, 0) ? READS : OVERWRITES);
    return true;
}

/* send in parts, receive, count, type, root, comm */
static bool add_scatter(struct message *m, enum spread spread)
{
    int receive = width_of(spread);
    if (!join(m, receive + 4))
        return false;
    if (integer(m, receive + 3) == m->rank)
        add_parts(m, 0, spread, m->size, READS, is_in_place(m, receive) ? 0 : READS);
    /* With uneven parts, programs often give the buffer's size for the count, which MPIs allow. */
    add_at(m, receive, spread == EVEN ? OVERWRITES : MAY_WRITE);
    return true;
}

/* send in parts, receive in parts, comm */
static bool add_all_to_all(struct message *m, enum spread spread)
{
    if (!join(m, 2 * width_of(spread)))
        return false;
    unsigned received = is_in_place(m, 0) ? MAY_WRITE : OVERWRITES;
    if (!is_in_place(m, 0))
        add_parts(m, 0, spread, m->size, READS, READS);
    add_parts(m, width_of(spread), spread, m->size, received, received);
    return true;
}

static bool count_neighbours(const struct message *m, void *comm, int *sources, int *targets)
{
    int topology, weighted;
    m->mpi->Topo_test(comm, &topology);
    if (topology == OFL_MPI(m->mpi, CART)) {
        m->mpi->Cartdim_get(comm, sources);
        *targets = *sources *= 2;
    } else if (topology == OFL_MPI(m->mpi, GRAPH)) {
        m->mpi->Graph_neighbors_count(comm, m->rank, sources);
        *targets = *sources;
    } else if (topology == OFL_MPI(m->mpi, DIST_GRAPH)) {
        m->mpi->Dist_graph_neighbors_count(comm, sources, targets, &weighted);
    } else {
        return false;
    }
    return true;
}

/* send whole or in parts, receive in parts, comm.  The part of a missing neighbour is left alone.
 */
static bool add_neighbourly(struct message *m, enum spread spread, bool sends_parts)
{
    int receive = sends_parts ? width_of(spread) : 3, comm = receive + width_of(spread);
    int sources, targets;
    if (!join(m, comm) || !count_neighbours(m, handle(m, comm), &sources, &targets))
        return false;
    if (sends_parts)
        add_parts(m, 0, spread, targets, READS, READS);
    else
        add_at(m, 0, READS);
    add_parts(m, receive, spread, sources, MAY_WRITE, MAY_WRITE);
    return true;
}

/* MPI_Pack: items, count, type, packed, size, position.
 * MPI_Unpack: packed, size, position, items, count, type. */
static void add_packing(const struct message *m, bool packs)
{
    int items = packs ? 0 : 3, packed = packs ? 3 : 0;
    long long item_bytes = 0;
    if (!ofl_is_null_datatype(m->mpi, handle(m, items + 2)))
        m->mpi->Type_size_x(handle(m, items + 2), &item_bytes);
    const char *start = (const char *)pointer(m, packed) + *(const int *)pointer(m, packed + 2);
    add_at(m, items, packs ? READS : MAY_WRITE);
    OFL_PUSH(m->footprints, (struct ofl_footprint){
                                .range = ofl_range_at(start, item_bytes * integer(m, items + 1)),
                                .flags = packs ? MAY_WRITE : READS});
}

bool ofl_add_message_footprints(const struct offload_mpi_call *call, const uint64_t *arguments,
                                ofl_footprints *footprints)
{
    struct message message = {call->mpi, call->site, arguments, footprints, 0, 0}, *m = &message;
    switch (call->kind) {
    case OFFLOAD_MPI_BARRIER:
        return true;
    case OFFLOAD_MPI_SEND:
        add_for_peer(m, 0, READS);
        return true;
    case OFFLOAD_MPI_RECV:
        add_for_peer(m, 0, MAY_WRITE);
        return true;
    case OFFLOAD_MPI_SENDRECV:
        add_for_peer(m, 0, READS);
        add_for_peer(m, 5, MAY_WRITE);
        return true;
    case OFFLOAD_MPI_SENDRECV_REPLACE:
        add_at(m, 0, MAY_WRITE);
        return true;
    case OFFLOAD_MPI_PACK:
    case OFFLOAD_MPI_UNPACK:
        add_packing(m, call->kind == OFFLOAD_MPI_PACK);
        return true;
    case OFFLOAD_MPI_BCAST: /* buffer, count, type, root, comm */
        if (!join(m, 4))
            return false;
        add_at(m, 0, integer(m, 3) == m->rank ? READS : OVERWRITES);
        return true;
    case OFFLOAD_MPI_REDUCE:
    case OFFLOAD_MPI_ALLREDUCE:
    case OFFLOAD_MPI_EXSCAN:
    case OFFLOAD_MPI_REDUCE_SCATTER:
    case OFFLOAD_MPI_REDUCE_SCATTER_BLOCK:
        return add_reduction(m, call->kind);
    case OFFLOAD_MPI_GATHER:
    case OFFLOAD_MPI_ALLGATHER:
        return add_gather(m, EVEN, call->kind == OFFLOAD_MPI_GATHER);
    case OFFLOAD_MPI_GATHERV:
    case OFFLOAD_MPI_ALLGATHERV:
        return add_gather(m, VARYING, call->kind == OFFLOAD_MPI_GATHERV);
    case OFFLOAD_MPI_SCATTER:
        return add_scatter(m, EVEN);
    case OFFLOAD_MPI_SCATTERV:
        return add_scatter(m, VARYING);
    case OFFLOAD_MPI_ALLTOALL:
        return add_all_to_all(m, EVEN);
    case OFFLOAD_MPI_ALLTOALLV:
        return add_all_to_all(m, VARYING);
    case OFFLOAD_MPI_ALLTOALLW:
        return add_all_to_all(m, TYPED);
    case OFFLOAD_MPI_NEIGHBOR_ALLGATHER:
    case OFFLOAD_MPI_NEIGHBOR_ALLTOALL:
        return add_neighbourly(m, EVEN, call->kind == OFFLOAD_MPI_NEIGHBOR_ALLTOALL);
    case OFFLOAD_MPI_NEIGHBOR_ALLGATHERV:
    case OFFLOAD_MPI_NEIGHBOR_ALLTOALLV:
        return add_neighbourly(m, VARYING, call->kind == OFFLOAD_MPI_NEIGHBOR_ALLTOALLV);
    case OFFLOAD_MPI_NEIGHBOR_ALLTOALLW:
        return add_neighbourly(m, TYPED_64, true);
    default:
        return false;
    }
}
