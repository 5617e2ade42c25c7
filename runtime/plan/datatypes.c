/* Takes a datatype apart, by asking MPI how it was made.  Nothing is cached, since code without
 * guards may free a handle and make another like it; a vector or subarray takes a few calls. */
#include "plan/datatypes.h"

#include <stdlib.h>

/* A layout with more pieces than this is widened to one range. */
enum { MOST_PIECES = 1 << 20 };

/* `count` runs of `run` bytes, `period` apart.  If there are several, they do not touch. */
struct piece {
    int64_t offset, run, period, count;
};

struct layout {
    OFL_ARRAY(struct piece) pieces;
    bool widened;
};

/* The arguments of the call that made a type, in the order that MPI_Type_get_contents gives. */
struct recipe {
    int combiner; /* its offload_mpi_name, or OFFLOAD_MPI_NAMES if it has none */
    int integer_count, address_count, type_count;
    bool has_large_counts;
    int *integers;
    int64_t *addresses;
    void *types; /* handles */
};

static struct layout layout_of(const struct offload_mpi_queries *mpi, void *type);

int64_t ofl_datatype_extent(const struct offload_mpi_queries *mpi, void *type)
{
    int64_t lower, extent = 0;
    if (!ofl_is_null_datatype(mpi, type))
        mpi->Type_get_extent(type, &lower, &extent);
    return extent;
}

static int64_t end_of(struct piece piece)
{
    return piece.offset + (piece.count - 1) * piece.period + piece.run;
}

static void widen(struct layout *layout)
{
    struct piece *pieces = layout->pieces.items;
    int64_t lo = pieces->offset, hi = end_of(*pieces);
    for (size_t k = 1; k < layout->pieces.count; k++) {
        lo = pieces[k].offset < lo ? pieces[k].offset : lo;
        hi = end_of(pieces[k]) > hi ? end_of(pieces[k]) : hi;
    }
    *pieces = (struct piece){lo, hi - lo, 0, 1};
    layout->pieces.count = 1;
    layout->widened = true;
}

/* Adds `copies` of the piece, a positive `stride` apart. */
static void add_copies(struct layout *layout, struct piece piece, int64_t copies, int64_t stride)
{
    if (copies == 1) {
        OFL_PUSH(&layout->pieces, piece);
    } else if (stride <= piece.run) { /* adjacent columns, which may fill the rows */
        piece.run += (copies - 1) * stride;
        if (piece.run >= piece.period)
            piece = (struct piece){piece.offset, end_of(piece) - piece.offset, 0, 1};
        OFL_PUSH(&layout->pieces, piece);
    } else if (piece.count == 1) {
        OFL_PUSH(&layout->pieces, (struct piece){piece.offset, piece.run, stride, copies});
    } else if (stride == piece.count * piece.period) {
        piece.count *= copies;
        OFL_PUSH(&layout->pieces, piece);
    } else if (copies > MOST_PIECES) {
        int64_t size = end_of(piece) + (copies - 1) * stride - piece.offset;
        OFL_PUSH(&layout->pieces, (struct piece){piece.offset, size, 0, 1});
        layout->widened = true;
    } else {
        for (int64_t k = 0; k < copies; k++, piece.offset += stride)
            OFL_PUSH(&layout->pieces, piece);
    }
    if (layout->pieces.count > MOST_PIECES)
        widen(layout);
}

/* Adds `copies` of the item, the first at `offset`. */
static void place(struct layout *layout, const struct layout *item, int64_t offset, int64_t copies,
                  int64_t stride)
{
    layout->widened |= item->widened;
    for (size_t k = 0; copies > 0 && k < item->pieces.count; k++) {
        struct piece piece = item->pieces.items[k];
        piece.offset += offset + (stride < 0 ? (copies - 1) * stride : 0);
        add_copies(layout, piece, stride ? copies : 1, labs(stride));
    }
}

static void repeat(struct layout *layout, int64_t offset, int64_t copies, int64_t stride)
{
    struct layout item = *layout;
    *layout = (struct layout){0};
    place(layout, &item, offset, copies, stride);
    free(item.pieces.items);
}

static void repeat_as_subarray(struct layout *layout, const int *integers, int64_t stride,
                               int c_order)
{
    int rank = integers[0];
    const int *sizes = integers + 1, *counts = sizes + rank, *starts = counts + rank;
    for (int k = 0; k < rank; k++) {
        int axis = starts[rank] == c_order ? rank - 1 - k : k;
        repeat(layout, starts[axis] * stride, counts[axis], stride);
        stride *= sizes[axis];
    }
}

/* The four indexed forms differ in whether blocks share a length, and in the unit of offsets. */
static void repeat_as_indexed(struct layout *layout, const struct recipe *recipe, int64_t extent)
{
    int combiner = recipe->combiner, count = recipe->integers[0];
    bool same_length = combiner == OFFLOAD_MPI_COMBINER_INDEXED_BLOCK ||
                       combiner == OFFLOAD_MPI_COMBINER_HINDEXED_BLOCK;
    bool in_bytes = combiner == OFFLOAD_MPI_COMBINER_HINDEXED ||
                    combiner == OFFLOAD_MPI_COMBINER_HINDEXED_BLOCK;
    const int *lengths = recipe->integers + 1, *offsets = lengths + (same_length ? 1 : count);
    struct layout item = *layout;
    *layout = (struct layout){0};
    for (int k = 0; k < count; k++)
        place(layout, &item, in_bytes ? recipe->addresses[k] : offsets[k] * extent,
              lengths[same_length ? 0 : k], extent);
    free(item.pieces.items);
}

/* Returns false for a way of making types that is not known here. */
static bool follow(const struct offload_mpi_queries *mpi, const struct recipe *recipe,
                   struct layout *layout)
{
    const int *integers = recipe->integers;
    if (recipe->combiner == OFFLOAD_MPI_COMBINER_STRUCT) {
        for (int k = 0; k < recipe->type_count; k++) {
            void *type = ofl_mpi_handle_at(mpi, recipe->types, k);
            struct layout member = layout_of(mpi, type);
            place(layout, &member, recipe->addresses[k], integers[k + 1],
                  ofl_datatype_extent(mpi, type));
            free(member.pieces.items);
        }
        return true;
    }
    if (recipe->type_count != 1)
        return false;
    void *item = ofl_mpi_handle_at(mpi, recipe->types, 0);
    int64_t extent = ofl_datatype_extent(mpi, item);
    *layout = layout_of(mpi, item);
    switch (recipe->combiner) {
    case OFFLOAD_MPI_COMBINER_DUP:
    case OFFLOAD_MPI_COMBINER_RESIZED:
        return true;
    case OFFLOAD_MPI_COMBINER_CONTIGUOUS:
        repeat(layout, 0, integers[0], extent);
        return true;
    case OFFLOAD_MPI_COMBINER_VECTOR:
        repeat(layout, 0, integers[1], extent);
        repeat(layout, 0, integers[0], integers[2] * extent);
        return true;
    case OFFLOAD_MPI_COMBINER_HVECTOR:
        repeat(layout, 0, integers[1], extent);
        repeat(layout, 0, integers[0], recipe->addresses[0]);
        return true;
    case OFFLOAD_MPI_COMBINER_INDEXED:
    case OFFLOAD_MPI_COMBINER_HINDEXED:
    case OFFLOAD_MPI_COMBINER_INDEXED_BLOCK:
    case OFFLOAD_MPI_COMBINER_HINDEXED_BLOCK:
        repeat_as_indexed(layout, recipe, extent);
        return true;
    case OFFLOAD_MPI_COMBINER_SUBARRAY:
        repeat_as_subarray(layout, integers, extent, OFL_MPI(mpi, ORDER_C));
        return true;
    default:
        return false;
    }
}

/* All but the arrays.  It is an error to ask the older function about a type that was made with
 * MPI 4's large counts. */
static struct recipe envelope_of(const struct offload_mpi_queries *mpi, void *type)
{
    struct recipe recipe = {.combiner = OFFLOAD_MPI_COMBINER_NAMED};
    int64_t integers, addresses, large_counts = 0, types;
    int combiner;
    if (mpi->Type_get_envelope_c)
        mpi->Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
    recipe.has_large_counts = large_counts > 0;
    if (!recipe.has_large_counts)
        mpi->Type_get_envelope(type, &recipe.integer_count, &recipe.address_count,
                               &recipe.type_count, &combiner);
    while (recipe.combiner < OFFLOAD_MPI_NAMES &&
           offload_mpi_constant(mpi->abi, recipe.combiner) != combiner)
        recipe.combiner++;
    return recipe;
}

static bool is_predefined(const struct offload_mpi_queries *mpi, void *type)
{
    struct recipe recipe = envelope_of(mpi, type);
    return !recipe.type_count && !recipe.has_large_counts &&
           recipe.combiner != OFFLOAD_MPI_COMBINER_STRUCT;
}

static bool take_apart(const struct offload_mpi_queries *mpi, void *type, struct layout *layout)
{
    struct recipe recipe = envelope_of(mpi, type);
    if (recipe.combiner == OFFLOAD_MPI_COMBINER_NAMED || recipe.has_large_counts)
        return false;
    recipe.integers = ofl_allocate(recipe.integer_count + 1, sizeof(int));
    recipe.addresses = ofl_allocate(recipe.address_count + 1, sizeof(int64_t));
    recipe.types = ofl_allocate(recipe.type_count + 1, sizeof(void *));
    mpi->Type_get_contents(type, recipe.integer_count, recipe.address_count, recipe.type_count,
                           recipe.integers, recipe.addresses, recipe.types);
    bool known = follow(mpi, &recipe, layout);
    for (int k = 0; k < recipe.type_count; k++) {
        void *member = ofl_mpi_handle_at(mpi, recipe.types, k);
        if (!is_predefined(mpi, member))
            mpi->Type_free(&member);
    }
    free(recipe.integers);
    free(recipe.addresses);
    free(recipe.types);
    return known;
}

static struct layout layout_of(const struct offload_mpi_queries *mpi, void *type)
{
    struct layout layout = {0};
    long long size;
    int64_t lower, span;
    mpi->Type_size_x(type, &size);
    mpi->Type_get_true_extent(type, &lower, &span);
    /* A type that overlaps itself may only be read, so then taking its whole span does no harm. */
    if (size == 0 || (size != span && take_apart(mpi, type, &layout)))
        return layout;
    layout.pieces.count = 0;
    OFL_PUSH(&layout.pieces, (struct piece){lower, span, 0, 1});
    layout.widened = size != span;
    return layout;
}

void ofl_add_buffer(const struct offload_mpi_queries *mpi, struct ofl_buffer buffer, unsigned flags,
                    ofl_footprints *footprints)
{
    if (buffer.count <= 0 || ofl_is_null_datatype(mpi, buffer.type))
        return;
    struct layout layout = layout_of(mpi, buffer.type);
    repeat(&layout, (int64_t)buffer.address, buffer.count, ofl_datatype_extent(mpi, buffer.type));
    if (layout.widened)
        flags &= ~OFL_FOOTPRINT_EXACT;
    for (size_t k = 0; k < layout.pieces.count; k++) {
        struct piece piece = layout.pieces.items[k];
        OFL_PUSH(footprints, (struct ofl_footprint){.range = {piece.offset, end_of(piece)},
                                                    .flags = flags,
                                                    .run = piece.run,
                                                    .period = piece.period});
    }
    free(layout.pieces.items);
}
