/* Shapes and the block distribution.  Nothing here communicates. */
#include "ga/arrays.h"

#include <inttypes.h>

/* Far more than any machine has, and small enough that no size or offset can overflow. */
#define MOST_BYTES ((int64_t)1 << 60)

static int64_t largest_prime_factor(int64_t number)
{
    for (int64_t factor = 2; factor * factor <= number;)
        if (number % factor == 0)
            number /= factor;
        else
            factor++;
    return number;
}

/* Cuts the longest side of the blocks, again and again.  Ties go to the first dimension, whose
 * faces are contiguous. */
static int choose_grid(struct ofl_shape *shape)
{
    bool is_free[DIMS], any_free = false;
    int64_t left = ofl_ga_world.size;
    for (int d = 0; d < DIMS; d++) {
        any_free |= is_free[d] = shape->grid[d] == 0;
        shape->grid[d] += is_free[d];
        left = left % shape->grid[d] == 0 ? left / shape->grid[d] : 0;
    }
    if (left == 0 || (left > 1 && !any_free))
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "the grid cannot be made of %d ranks",
                           ofl_ga_world.size);
    while (left > 1) {
        int longest = -1;
        for (int d = 0; d < DIMS; d++)
            if (is_free[d] && (longest < 0 || shape->dims[d] / shape->grid[d] >
                                                  shape->dims[longest] / shape->grid[longest]))
                longest = d;
        int64_t factor = largest_prime_factor(left);
        shape->grid[longest] *= factor;
        left /= factor;
    }
    return OFFLOAD_GA_OK;
}

static int set_dimension(struct ofl_shape *shape, int k, int64_t extent,
                         const struct offload_ga_layout *layout)
{
    if (extent < 1)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT,
                           "dimension %d has extent %" PRId64 ", but needs at least 1", k, extent);
    if (layout->ghosts[k] < 0 || layout->ghosts[k] > extent)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT,
                           "dimension %d has %" PRId64 " ghost cells, but can have 0 to %" PRId64,
                           k, layout->ghosts[k], extent);
    if (layout->grid[k] < 0)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "the grid has %d ranks along dimension %d",
                           layout->grid[k], k);
    int d = k + DIMS - (int)shape->ndim;
    shape->dims[d] = extent;
    shape->ghosts[d] = layout->ghosts[k];
    shape->periodic[d] = layout->periodic[k] != 0;
    shape->grid[d] = layout->grid[k];
    return OFFLOAD_GA_OK;
}

int ofl_make_shape(struct ofl_shape *shape, enum offload_ga_type type, int ndim,
                   const int64_t dims[], const struct offload_ga_layout *layout)
{
    static const struct offload_ga_layout plain;
    int64_t bytes = (int64_t)ofl_ga_size_of(type);
    if (!bytes)
        return ofl_ga_fail(OFFLOAD_GA_BAD_TYPE, "%d is not one of the types of <offload_ga.h>",
                           (int)type);
    if (ndim < 1 || ndim > DIMS)
        return ofl_ga_fail(OFFLOAD_GA_BAD_ARGUMENT, "an array has 1 to %d dimensions, not %d", DIMS,
                           ndim);
    layout = layout ? layout : &plain;
    OFL_GA_TRY(ofl_ga_input(dims, ndim * sizeof *dims, "dims"));
    OFL_GA_TRY(ofl_ga_input(layout, sizeof *layout, "layout"));
    *shape = (struct ofl_shape){type, ndim, .dims = {1, 1, 1, 1}, .grid = {1, 1, 1, 1}};
    for (int k = 0; k < ndim; k++) {
        OFL_GA_TRY(set_dimension(shape, k, dims[k], layout));
        if (dims[k] > MOST_BYTES || dims[k] + 2 * layout->ghosts[k] > MOST_BYTES / bytes)
            return ofl_ga_fail(OFFLOAD_GA_NO_MEMORY, "the array would have more than 2^60 bytes");
        bytes *= dims[k] + 2 * layout->ghosts[k];
    }
    return choose_grid(shape);
}

/* The first dims % grid blocks are one longer than the rest. */
int64_t ofl_block_start(const struct ofl_shape *shape, int d, int64_t place)
{
    int64_t length = shape->dims[d] / shape->grid[d], longer = shape->dims[d] % shape->grid[d];
    return place * length + (place < longer ? place : longer);
}

int64_t ofl_place_of(const struct ofl_shape *shape, int d, int64_t index)
{
    int64_t length = shape->dims[d] / shape->grid[d], longer = shape->dims[d] % shape->grid[d];
    return index < longer * (length + 1) ? index / (length + 1) : (index - longer) / length;
}

int ofl_rank_at(const struct ofl_shape *shape, const int64_t place[DIMS])
{
    int64_t rank = 0;
    for (int d = 0; d < DIMS; d++)
        rank = rank * shape->grid[d] + place[d];
    return (int)rank;
}

void ofl_place_of_rank(const struct ofl_shape *shape, int rank, int64_t place[DIMS])
{
    for (int d = DIMS - 1; d >= 0; d--) {
        place[d] = rank % shape->grid[d];
        rank /= (int)shape->grid[d];
    }
}

int ofl_owner_of(const struct ofl_shape *shape, const int64_t index[DIMS])
{
    int64_t place[DIMS];
    for (int d = 0; d < DIMS; d++)
        place[d] = ofl_place_of(shape, d, index[d]);
    return ofl_rank_at(shape, place);
}

struct ofl_box ofl_block_of(const struct ofl_shape *shape, int rank)
{
    int64_t place[DIMS];
    struct ofl_box block;
    ofl_place_of_rank(shape, rank, place);
    for (int d = 0; d < DIMS; d++) {
        block.lo[d] = ofl_block_start(shape, d, place[d]);
        block.count[d] = ofl_block_start(shape, d, place[d] + 1) - block.lo[d];
    }
    return ofl_volume(block.count) ? block : (struct ofl_box){0};
}

void ofl_for_each_part(const struct ofl_shape *shape, struct ofl_box patch, ofl_box_visitor *visit,
                       void *context)
{
    int64_t first[DIMS], places[DIMS], at[DIMS] = {0};
    for (int d = 0; d < DIMS; d++) {
        first[d] = ofl_place_of(shape, d, patch.lo[d]);
        places[d] = ofl_place_of(shape, d, patch.lo[d] + patch.count[d] - 1) - first[d] + 1;
    }
    do {
        int64_t place[DIMS];
        struct ofl_box part;
        for (int d = 0; d < DIMS; d++) {
            place[d] = first[d] + at[d];
            part.lo[d] = (int64_t)ofl_max(patch.lo[d], ofl_block_start(shape, d, place[d]));
            part.count[d] = (int64_t)ofl_min(patch.lo[d] + patch.count[d],
                                             ofl_block_start(shape, d, place[d] + 1)) -
                            part.lo[d];
        }
        visit(context, ofl_rank_at(shape, place), part);
    } while (ofl_next_index(at, places, DIMS));
}

int ofl_read_index(const struct ofl_shape *shape, const int64_t index[], int64_t padded[DIMS])
{
    int padding = DIMS - (int)shape->ndim;
    for (int d = 0; d < DIMS; d++) {
        padded[d] = d < padding ? 0 : index[d - padding];
        if (padded[d] < 0 || padded[d] >= shape->dims[d])
            return ofl_ga_fail(OFFLOAD_GA_BAD_PATCH,
                               "index %" PRId64
                               " is outside dimension %d, which runs from 0 to %" PRId64,
                               padded[d], d - padding, shape->dims[d] - 1);
    }
    return OFFLOAD_GA_OK;
}

int ofl_read_patch(const struct ofl_shape *shape, const int64_t lo[], const int64_t hi[],
                   struct ofl_box *patch)
{
    int64_t last[DIMS];
    OFL_GA_TRY(ofl_ga_input(lo, shape->ndim * sizeof *lo, "lo"));
    OFL_GA_TRY(ofl_ga_input(hi, shape->ndim * sizeof *hi, "hi"));
    OFL_GA_TRY(ofl_read_index(shape, lo, patch->lo));
    OFL_GA_TRY(ofl_read_index(shape, hi, last));
    for (int d = 0; d < DIMS; d++) {
        patch->count[d] = last[d] - patch->lo[d] + 1;
        if (patch->count[d] < 1)
            return ofl_ga_fail(OFFLOAD_GA_BAD_PATCH,
                               "in dimension %d, lo is %" PRId64 " but hi is only %" PRId64,
                               d - DIMS + (int)shape->ndim, patch->lo[d], last[d]);
    }
    return OFFLOAD_GA_OK;
}
